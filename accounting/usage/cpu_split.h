#pragma once

#include <map>

#include "accounting/usage/usage.h"
#include "accounting/zones/topology.h"

namespace nodeledger {

// An odd rate, so that the sampler does not fire in lockstep with timers and CFS periods.
inline constexpr int kSamplerHertz = 49;

using CpuByZone = std::map<int, Quantity>;

// A pod's CPU use by zone. The pod used no CPU in a zone that is not listed.
struct CpuSplit {
  CpuByZone exclusive;  // on the pod's exclusive CPUs
  CpuByZone shared;     // in the shared pool
  Quantity unplaced;    // in the shared pool, but too little for the sampler to have caught
};

// On cgroup v1, uses the per-CPU counters. On v2, uses the cpusets where they allow only one zone, and otherwise
// `ticks`, the sampler's ticks for this pod during the window. Fails with the reason if the split cannot be known.
Result<CpuSplit> SplitCpuUse(const PodWindow& pod, const CpuSet& exclusive_cpus, const Topology& topology,
                             const Result<ZoneTicks>& ticks);

// The sampler's ticks for one pod between two passes.
Result<ZoneTicks> TicksBetween(const CgroupPass* earlier, const CgroupPass& later, const std::string& uid);

}  // namespace nodeledger
