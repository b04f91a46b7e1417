#pragma once

#include <vector>

#include "accounting/pods/pod_ledger.h"
#include "accounting/zones/zones.h"

namespace nodeledger {

// Sets each pool's `requested`: the pods' unpinned CPU requests, spread by the pool's size in each zone.
void SpreadSharedRequests(const Holdings& holdings, Managers managers, std::vector<Zone>& zones);

// Sets each pool's `used`, unless the split of some pod that could have run there is unknown. Use too small for the
// sampler to have caught is spread by the pool's size.
void SumSharedUse(const std::vector<PodEntry>& pods, std::vector<Zone>& zones);

}  // namespace nodeledger
