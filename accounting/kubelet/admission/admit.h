#pragma once

#include "accounting/kubelet/admission/audience.h"
#include "accounting/kubelet/admission/verdict.h"
#include "accounting/kubelet/node_state.h"

namespace nodeledger {

struct Admission {
  Fit fit;
  // The node just after the kubelet has admitted the pod, while its init containers still hold their memory.
  // Empty unless the pod fits.
  std::optional<NodeState> next;
};

// Decides whether the kubelet would admit one more pod, by its resource managers and by the Node's allocatable.
Admission Admit(const NodeState& node, const Pod& pod, const Audience& audience);

// Checks only that the pod's requests fit in what is left of the Node's allocatable. Adds the verdict to `fit`.
void CheckNodeTotal(const NodeState& node, const Pod& pod, const Audience& audience, Fit& fit);

}  // namespace nodeledger
