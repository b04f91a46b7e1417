#pragma once

#include "accounting/kubelet/admission/effort.h"
#include "accounting/kubelet/admission_state.h"

namespace nodeledger {

// Picks `count` CPUs from `free` as the option distribute-cpus-across-numa does: in equal shares from as few zones as
// can give them, and so that the zones are left as level as possible. `free` must have at least `count` CPUs.
CpuSet DistributeCpus(const ManagerState& state, const CpuSet& free, std::size_t count, Effort& effort);

}  // namespace nodeledger
