#pragma once

// Turns a NodeSummary back into the forms that admission and the tables work on. Devices get made-up ids.

#include "accounting/cluster/node_summary.h"
#include "accounting/kubelet/admission_state.h"

namespace nodeledger {

AdmissionState StateOf(const NodeSummary& summary);

// The node's zones and pods, without measured use or quotas. `pods` is what the API server lists for the node.
Ledger LedgerOf(const std::string& node_name, const NodeSummary& summary, Result<PodList> pods);

}  // namespace nodeledger
