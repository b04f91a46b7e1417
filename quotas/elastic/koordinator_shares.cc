#include "quotas/elastic/koordinator_shares.h"

#include <algorithm>
#include <map>

#include "accounting/quota/fair_share.h"

namespace nodeledger {
namespace {

using Siblings = std::vector<std::size_t>;

bool IsBuiltIn(const KoordinatorQuota& quota) {
  return quota.name == kKoordinatorDefault || quota.name == kKoordinatorSystem;
}

class Sharing {
 public:
  Sharing(const std::vector<Quota>& quotas, const std::vector<KoordinatorLoad>& loads)
      : quotas_(quotas), loads_(loads), order_(TopDownOrder(quotas)), demand_(quotas.size()), shares_(quotas.size()) {}

  std::vector<ResourceList> Run(const std::optional<ResourceList>& cluster_allocatable) && {
    std::for_each(order_.rbegin(), order_.rend(), [this](std::size_t quota) { SumDemand(quota); });
    std::map<std::string, Siblings> trees;  // the top-level quotas of each tree, by tree id
    std::vector<Siblings> children(quotas_.size());
    for (const std::size_t quota : order_) {
      const KoordinatorQuota& own = object(quota);
      if (IsBuiltIn(own)) {
        shares_[quota] = own.max;
      } else if (own.parent.empty() && own.name != kKoordinatorRoot) {
        trees[own.tree].push_back(quota);
      } else if (const auto parent = quotas_[quota].parent) {
        children[*parent].push_back(quota);
      }
    }
    for (const auto& [tree, tops] : trees) {
      Divide(tree.empty() ? DefaultTreeTotal(cluster_allocatable) : TreeTotal(tops), tops, true);
    }
    for (const std::size_t quota : order_) Divide(shares_[quota], children[quota], false);
    return std::move(shares_);
  }

 private:
  [[nodiscard]] const KoordinatorQuota& object(std::size_t quota) const { return *loads_[quota].object; }

  // On entry, demand_[quota] is the sum of the children's demand.
  void SumDemand(std::size_t quota) {
    const KoordinatorQuota& own = object(quota);
    ResourceList demand;
    for (const auto& [key, max] : own.max) {
      const Quantity wanted = Sum(demand_[quota].OrZero(key), loads_[quota].requested.OrZero(key)).value_or(max);
      demand[key] = std::min(own.lends ? wanted : std::max(wanted, own.min.OrZero(key)), max);
    }
    demand_[quota] = demand;
    if (const auto parent = quotas_[quota].parent) demand_[*parent] += demand;
  }

  [[nodiscard]] std::optional<ResourceList> TreeTotal(const Siblings& tops) const {
    const auto root =
        std::ranges::find_if(tops, [this](std::size_t quota) { return object(quota).tree_total.has_value(); });
    return root == tops.end() ? std::nullopt : object(*root).tree_total;
  }

  [[nodiscard]] std::optional<ResourceList> DefaultTreeTotal(std::optional<ResourceList> total) const {
    for (const KoordinatorLoad& load : loads_) {
      ResourceList taken = IsBuiltIn(*load.object) ? load.scheduled : ResourceList();
      if (!load.object->tree.empty() && !load.object->tree_ignores_default)
        taken += load.object->tree_total.value_or(ResourceList());
      for (const auto& [key, amount] : taken) {
        if (total) (*total)[key] = Remainder(total->OrZero(key), amount);
      }
    }
    return total;
  }

  // If a tree's total lacks a resource, no node has it, so it is zero. If a parent's share lacks it, it is unknown.
  void Divide(const std::optional<ResourceList>& total, Siblings siblings, bool missing_is_zero) {
    if (!total) return;
    std::ranges::sort(siblings, {}, [this](std::size_t quota) -> const std::string& { return object(quota).name; });
    ResourceList keys;
    for (const std::size_t quota : siblings) keys.RaiseTo(object(quota).max);
    for (const auto& [key, ignored] : keys) {
      if (missing_is_zero || total->Find(key)) DivideKey(key, total->OrZero(key), siblings);
    }
  }

  void DivideKey(const std::string& key, Quantity total, const Siblings& siblings) {
    const Quantity step = StepOf(key);
    std::vector<Claim> claims;
    for (const std::size_t quota : siblings) {
      const KoordinatorQuota& own = object(quota);
      claims.push_back({.min = own.min.OrZero(key).StepsOf(step),
                        .demand = demand_[quota].OrZero(key).StepsOf(step),
                        .weight = (own.weight.empty() ? own.max : own.weight).OrZero(key).StepsOf(step),
                        .lends = own.lends});
    }
    ScaleMins(total.StepsOf(step), claims);
    const std::vector<Int128> shares = ShareOut(total.StepsOf(step), claims);
    for (std::size_t i = 0; i < siblings.size(); ++i) {
      if (const auto max = object(siblings[i]).max.Find(key))
        shares_[siblings[i]][key] = (step * shares[i]).In(max->format());
    }
  }

  const std::vector<Quota>& quotas_;
  const std::vector<KoordinatorLoad>& loads_;
  std::vector<std::size_t> order_;
  std::vector<ResourceList> demand_;
  std::vector<ResourceList> shares_;
};

}  // namespace

std::vector<ResourceList> KoordinatorShares(const std::vector<Quota>& quotas, const std::vector<KoordinatorLoad>& loads,
                                            const std::optional<ResourceList>& cluster_allocatable) {
  return Sharing(quotas, loads).Run(cluster_allocatable);
}

}  // namespace nodeledger
