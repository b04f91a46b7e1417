#pragma once

#include "accounting/kubelet/admission/admit.h"
#include "accounting/ledger.h"

namespace nodeledger {

NodeState NodeStateOf(const Ledger& ledger);

// Checks the pod against the kubelet's managers and the Node's allocatable, but not against quotas. The pod must not
// already hold anything in `ledger`.
Fit FitOnNode(const Ledger& ledger, const Pod& pod, const Audience& audience);

// Like FitOnNode, but also checks the quotas that the pod would be charged to. The reasons are written for an operator.
Fit FitPod(const Ledger& ledger, const Pod& pod);

}  // namespace nodeledger
