#pragma once

#include "accounting/zones/topology.h"

namespace nodeledger {

// Picks `count` CPUs from `free` as the kubelet's static policy does: whole zones and sockets, then whole cores, then
// single threads. Each step starts where the fewest CPUs are free. `free` must have at least `count` CPUs.
CpuSet PackCpus(const Topology& topology, CpuSet free, std::size_t count);

}  // namespace nodeledger
