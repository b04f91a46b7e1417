#pragma once

#include "accounting/kubelet/admission/audience.h"
#include "accounting/kubelet/admission/verdict.h"

namespace nodeledger {

struct Placement {
  Fit fit;
  std::optional<ManagerState> next;  // only if the managers admit the pod
};

// Predicts whether the kubelet's topology and resource managers would admit the pod, and what they would allocate.
Placement Place(const NodeState& node, const Pod& pod, const Audience& audience);

}  // namespace nodeledger
