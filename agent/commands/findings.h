#pragma once

#include "agent/commands/cluster_nodes.h"
#include "reporters/text/findings_view.h"

namespace nodeledger {

// The findings of these nodes and quotas that are about `ns`, or all if it is empty. Warns of what is unknown, and
// throws std::runtime_error if everything is.
ClusterFindings GatherFindings(Observer& observer, const ClusterNodes& cluster, const Ledger& quotas,
                               const std::string& ns);

}  // namespace nodeledger
