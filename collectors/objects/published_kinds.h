#pragma once
// The kinds that commands read to learn what the agents and the aggregator have published. No store keeps them.

#include "kinds/kind_spec.h"

namespace nodeledger {

extern const KindSpec kNodeStates;
extern const KindSpec kNodeResourceTopologies;
extern const KindSpec kQuotaUsages;
extern const KindSpec kClusterQuotaUsages;
extern const KindSpec kUsageTotals;
extern const KindSpec kUsageHistories;
extern const KindSpec kEvents;

// The kinds in a capture of a cluster.
const std::vector<const KindSpec*>& KindsInClusterCaptures();

}  // namespace nodeledger
