#pragma once

#include "accounting/snapshot.h"
#include "support/json.h"

namespace nodeledger {

// What admission would add to a pod that the API server has not stored yet.
struct AdmissionDefaults {
  std::map<std::string, ResourceList> overheads;        // by RuntimeClass
  std::map<std::string, Resources> container_defaults;  // by namespace, from its LimitRanges
};

// Applies the API server's defaults, so that a hand-written manifest reads like the stored pod. Throws FieldError only
// if the pod cannot be identified; any other fault becomes its `defect`.
Pod DecodePod(JsonView object, const AdmissionDefaults& defaults = {});

// One more pod like this Pod or pod template, whatever status and identity it has. Throws FieldError.
Pod DecodeNewPod(const PodName& name, JsonView object, const AdmissionDefaults& defaults);

// Throws FieldError.
Node DecodeNode(JsonView object);

// Add one RuntimeClass or LimitRange. They throw FieldError.
void AddRuntimeClass(JsonView object, AdmissionDefaults& defaults);
void AddLimitRange(JsonView object, AdmissionDefaults& defaults);

}  // namespace nodeledger
