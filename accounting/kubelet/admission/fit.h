#pragma once

#include "accounting/kubelet/admission/admit.h"
#include "accounting/ledger.h"

namespace nodeledger {

NodeState NodeStateOf(const Ledger& ledger);

// The kubelet's managers and the node's total, but no quota. The pod itself holds nothing in the Ledger.
Fit FitOnNode(const Ledger& ledger, const Pod& pod, const Audience& audience);

// Those, and the quotas that it would be charged to. The reasons are for an operator.
Fit FitPod(const Ledger& ledger, const Pod& pod);

}  // namespace nodeledger
