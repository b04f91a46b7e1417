#pragma once

#include "accounting/zones/topology.h"

namespace nodeledger {

// The `count` CPUs of `free` that the kubelet's static policy picks: whole zones and sockets, then whole cores, then
// single threads, always from where the least is left. `free` must have that many.
CpuSet PackCpus(const Topology& topology, CpuSet free, std::size_t count);

}  // namespace nodeledger
