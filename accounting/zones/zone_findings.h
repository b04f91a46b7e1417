#pragma once

#include <vector>

#include "accounting/finding.h"
#include "accounting/zones/zones.h"

namespace nodeledger {

// The kubelet's topology manager and the NUMA-aware scheduler both support only zone ids 0 to 63.
inline constexpr int kMaxAddressableZone = 63;

// Findings about the NUMA topology. Needs the snapshot's topology.
Findings CheckTopology(const Snapshot& snapshot);

// Findings about what the kubelet's sources hide or contradict. Needs the snapshot's topology and podresources.
Findings CheckHoldings(const Snapshot& snapshot, Managers managers, const Holdings& holdings,
                       const std::vector<Zone>& zones);

}  // namespace nodeledger
