#pragma once

#include <map>

#include "accounting/usage/usage.h"
#include "accounting/zones/topology.h"

namespace nodeledger {

// Odd, so that the sampler does not keep step with timers and quota periods.
inline constexpr int kSamplerHertz = 49;

using CpuByZone = std::map<int, Quantity>;

// Where a pod's CPU use falls. Zones that are missing have none of it.
struct CpuSplit {
  CpuByZone exclusive;  // on its own CPUs
  CpuByZone shared;     // in the shared pool
  Quantity unplaced;    // in the shared pool, but too little for the sampler to have caught
};

// Uses per-CPU counters on cgroup v1. On v2 it uses cpusets where they leave no choice, and else `ticks`: the
// sampler's for this pod during the window. Fails with the reason where the split cannot be known.
Result<CpuSplit> SplitCpuUse(const PodWindow& pod, const CpuSet& exclusive_cpus, const Topology& topology,
                             const Result<ZoneTicks>& ticks);

// The sampler's ticks for one pod between two passes.
Result<ZoneTicks> TicksBetween(const CgroupPass* earlier, const CgroupPass& later, const std::string& uid);

}  // namespace nodeledger
