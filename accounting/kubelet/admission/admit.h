#pragma once

#include "accounting/kubelet/admission/audience.h"
#include "accounting/kubelet/admission/verdict.h"
#include "accounting/kubelet/node_state.h"

namespace nodeledger {

struct Admission {
  Fit fit;
  // Only if the pod fits: the node just after the kubelet has admitted it. The init containers still hold their memory.
  std::optional<NodeState> next;
};

// Judges one more pod as the kubelet would: by its resource managers, and by the node's total.
Admission Admit(const NodeState& node, const Pod& pod, const Audience& audience);

// The second of those two by itself. It adds its verdict to `fit`.
void CheckNodeTotal(const NodeState& node, const Pod& pod, const Audience& audience, Fit& fit);

}  // namespace nodeledger
