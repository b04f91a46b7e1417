#pragma once

#include <vector>

#include "accounting/finding.h"
#include "accounting/zones/zones.h"

namespace nodeledger {

// The kubelet's topology manager and the NUMA-aware scheduler both keep zones in 64 slots.
inline constexpr int kMaxAddressableZone = 63;

// What is odd about the hardware. Needs the snapshot's topology.
Findings CheckTopology(const Snapshot& snapshot);

// What the kubelet's sources hide or contradict. Needs the snapshot's topology and podresources.
Findings CheckHoldings(const Snapshot& snapshot, Managers managers, const Holdings& holdings,
                       const std::vector<Zone>& zones);

}  // namespace nodeledger
