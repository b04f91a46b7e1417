#pragma once

#include <optional>
#include <vector>

#include "accounting/quota/tree.h"
#include "quotas/elastic/objects.h"

namespace nodeledger {

inline constexpr std::string_view kKoordinatorRoot = "koordinator-root-quota";
inline constexpr std::string_view kKoordinatorDefault = "koordinator-default-quota";
inline constexpr std::string_view kKoordinatorSystem = "koordinator-system-quota";

// One quota as Koordinator's scheduler sees it. The sums are of its own pods, in the keys of its max.
struct KoordinatorLoad {
  const KoordinatorQuota* object = nullptr;
  ResourceList requested;  // pending pods too
  ResourceList scheduled;
};

// Each quota's runtime: demand summed up the tree, then each tree's total shared down it. `loads` is parallel to
// `quotas`. A key is missing where the total is unknown, or the quota has lost its way to the root.
std::vector<ResourceList> KoordinatorShares(const std::vector<Quota>& quotas, const std::vector<KoordinatorLoad>& loads,
                                            const std::optional<ResourceList>& cluster_allocatable);

}  // namespace nodeledger
