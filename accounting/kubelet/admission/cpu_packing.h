#pragma once

#include "accounting/kubelet/admission_state.h"

namespace nodeledger {

// The kubelet's count, which rounds down on a machine with unlike cores. At least 1.
std::size_t ThreadsPerCore(const Topology& topology);

// Picks `count` CPUs from `free` as the kubelet's static policy does: whole zones and sockets, then whole cores, then
// single threads. Each step starts where the fewest CPUs are free. `free` must have at least `count` CPUs.
// It follows the options distribute-cpus-across-cores and prefer-align-cpus-by-uncorecache.
CpuSet PackCpus(const ManagerState& state, CpuSet free, std::size_t count);

// The CPUs of `free` in each zone that has any, in the order in which PackCpus tries the zones.
std::vector<CpuSet> FreeCpusByZone(const ManagerState& state, const CpuSet& free);

}  // namespace nodeledger
