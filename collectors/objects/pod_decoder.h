#pragma once

#include "kinds/kind_spec.h"

namespace nodeledger {

// Applies the API server's defaults, so that a hand-written manifest reads like the stored pod. Throws FieldError only
// if the pod cannot be identified; any other fault fails its `validity`.
Pod DecodePod(JsonView object, const AdmissionDefaults& defaults = {});

// One more pod like this Pod or pod template, whatever status and identity it has. Throws FieldError.
Pod DecodeNewPod(const PodName& name, JsonView object, const AdmissionDefaults& defaults);

// Throws FieldError.
Node DecodeNode(JsonView object);

// Add one RuntimeClass or LimitRange. They throw FieldError.
void AddRuntimeClass(JsonView object, AdmissionDefaults& defaults);
void AddLimitRange(JsonView object, AdmissionDefaults& defaults);

}  // namespace nodeledger
