#pragma once

#include "accounting/kubelet/admission/audience.h"
#include "accounting/kubelet/admission/verdict.h"
#include "accounting/kubelet/admission_state.h"

namespace nodeledger {

// Decides whether the kubelet would admit one more pod, by its resource managers and by the Node's allocatable.
Fit Judge(const AdmissionState& node, const Pod& pod, const Audience& audience);

// Like Judge. If the pod fits, `node` becomes the node just after the kubelet has admitted the pod, while its init
// containers still hold their memory.
Fit Admit(AdmissionState& node, const Pod& pod, const Audience& audience);

// Adds a pod's requests to the node's. What it holds must be in the managers' state already.
void AddResident(AdmissionState& node, Resident pod);

// Makes `node` the node after `node.pods[index]` has ended.
void RemoveResident(AdmissionState& node, std::size_t index);

struct Replicas {
  Fit first;
  std::size_t count = 0;
  Fit next;  // the verdict on one more
};

// Admits copies of the pod one after another, until one does not fit.
Replicas AdmitReplicas(AdmissionState node, const Pod& pod, const Audience& audience);

}  // namespace nodeledger
