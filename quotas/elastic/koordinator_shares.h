#pragma once

#include <optional>
#include <vector>

#include "accounting/quota/tree.h"
#include "quotas/elastic/objects.h"

namespace nodeledger {

// One quota as Koordinator's scheduler sees it. The sums cover the quota's own pods, for the keys in its `max`.
struct KoordinatorLoad {
  const KoordinatorQuota* object = nullptr;
  ResourceList requested;  // includes pods that are not scheduled yet
  ResourceList scheduled;
};

// Computes each quota's fair share, which Koordinator calls its runtime. Demand is summed up each tree, and then the
// tree's total is divided down it. `loads` is parallel to `quotas`. A key is missing if the total is unknown, or if the
// quota is not connected to the root.
std::vector<ResourceList> KoordinatorShares(const std::vector<Quota>& quotas, const std::vector<KoordinatorLoad>& loads,
                                            const std::optional<ResourceList>& cluster_allocatable);

}  // namespace nodeledger
