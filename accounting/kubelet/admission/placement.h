#pragma once

#include "accounting/kubelet/admission/audience.h"
#include "accounting/kubelet/admission/verdict.h"

namespace nodeledger {

// Predicts whether the kubelet's topology and resource managers would admit the pod, and what they would allocate.
// If they admit it and `next` is not null, they record their allocations there. `next` may be the node's own state.
Fit Place(const AdmissionState& node, const Pod& pod, const Audience& audience, ManagerState* next = nullptr);

}  // namespace nodeledger
