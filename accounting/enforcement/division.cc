#include "accounting/enforcement/division.h"

#include <algorithm>

#include "accounting/quota/fair_share.h"
#include "accounting/values/apportion.h"

namespace nodeledger {
namespace {

// More CPUs than any cluster has. Amounts come from users, so clamp them to keep their sums from overflowing.
constexpr Quantity kMost = Quantity::Units(1'000'000'000);
constexpr Quantity kLeastWeight = Quantity::Millis(10);

Int128 Bounded(Quantity amount) { return std::min(amount, kMost).nanos(); }

// A branch, the pool of a branch's own pods, or a pod. In nanocores.
struct Member {
  std::vector<std::size_t> children;
  std::optional<Int128> limit;
  Int128 weight = 0;
  Int128 guarantee = 0;
  Int128 promised = 0;  // the guarantees of the pods below
  Int128 floor = 0;
  Int128 uncut_demand = 0;
  Int128 demand = 0;
  Int128 share = 0;
  Int128 reach = 0;
};

class Divider {
 public:
  Divider(const std::vector<Branch>& branches, const std::vector<Want>& wants)
      : branches_(branches), members_(2 * branches.size()) {
    members_.reserve(members_.size() + wants.size());
    for (std::size_t i = 0; i < branches.size(); ++i) {
      const Branch& branch = branches[i];
      members_[i].weight = Bounded(std::max(branch.weight, kLeastWeight));
      members_[i].guarantee = Bounded(branch.guarantee);
      if (branch.limit) members_[i].limit = Bounded(*branch.limit);
      if (branch.parent) members_[*branch.parent].children.push_back(i);
    }
    for (const Want& want : wants) {
      const Int128 demand = Bounded(want.demand);
      members_[PoolOf(want.branch)].children.push_back(members_.size());
      members_.push_back({.weight = Bounded(std::max(want.weight, kLeastWeight)),
                          .promised = std::min(Bounded(want.guarantee), demand),
                          .floor = std::min(Bounded(want.floor), demand),
                          .uncut_demand = demand,
                          .demand = demand});
    }
  }

  Division Run() && {
    for (std::size_t i = branches_.size(); i-- > 0;) {
      AddPool(i);
      SumUp(members_[PoolOf(i)]);
      SumUp(members_[i]);
    }
    for (std::size_t i = 0; i < branches_.size(); ++i) {
      Member& branch = members_[i];
      if (!branches_[i].parent) {
        branch.share = branch.demand;
        branch.reach = std::max(branch.share, branch.limit.value());
      }
      Split(branch);
      Split(members_[PoolOf(i)]);
    }
    Division division;
    for (std::size_t i = 0; i < members_.size(); ++i) {
      const Member& member = members_[i];
      const Grant grant{Quantity::Nanos(member.uncut_demand), Quantity::Nanos(member.share),
                        Quantity::Nanos(member.reach)};
      if (i < branches_.size()) division.branches.push_back(grant);
      if (i >= 2 * branches_.size()) division.wants.push_back(grant);
    }
    return division;
  }

 private:
  [[nodiscard]] std::size_t PoolOf(std::size_t branch) const { return branches_.size() + branch; }

  // A quota's own pods form a pool that competes with its child quotas as one more child. The pool gets the part of the
  // quota's guarantee that the children do not have.
  void AddPool(std::size_t index) {
    Member& branch = members_[index];
    Member& pool = members_[PoolOf(index)];
    if (pool.children.empty()) return;
    Int128 guarantees = 0;
    Int128 weights = 0;
    for (const std::size_t child : branch.children) {
      guarantees += members_[child].guarantee;
      weights += members_[child].weight;
    }
    pool.guarantee = std::max<Int128>(branch.guarantee - guarantees, 0);
    pool.weight = branch.children.empty() ? 1 : std::max(pool.guarantee, weights / std::ssize(branch.children));
    branch.children.push_back(PoolOf(index));
  }

  void SumUp(Member& parent) const {
    for (const std::size_t child : parent.children) {
      parent.floor += members_[child].floor;
      parent.promised += members_[child].promised;
      parent.uncut_demand += members_[child].demand;
    }
    parent.demand = std::max(parent.floor, std::min(parent.uncut_demand, parent.limit.value_or(parent.uncut_demand)));
  }

  void Split(const Member& parent) {
    std::vector<Claim> claims;
    for (const std::size_t index : parent.children) {
      const Member& child = members_[index];
      const Int128 assured = std::clamp(std::max(child.guarantee, child.promised), child.floor, child.demand);
      claims.push_back({assured - child.floor, child.demand - child.floor, child.weight});
    }
    const Int128 total = parent.share - parent.floor;
    ScaleMins(total, claims);
    const std::vector<Int128> shares = ShareOut(total, claims);

    Int128 by_weight = 0;  // what the children that want more got beyond their guarantees
    Int128 hungry_weight = 0;
    for (std::size_t i = 0; i < claims.size(); ++i) {
      if (shares[i] == claims[i].demand) continue;
      by_weight += shares[i] - claims[i].min;
      hungry_weight += claims[i].weight;
    }
    for (std::size_t i = 0; i < claims.size(); ++i) {
      Member& child = members_[parent.children[i]];
      child.share = child.floor + shares[i];
      Int128 reach = child.share + parent.reach - parent.share;
      if (hungry_weight > 0 && shares[i] == claims[i].demand) {
        const Int128 base = std::max(child.floor, child.guarantee);
        const Int128 level = base + Proportion(std::max<Int128>(by_weight + child.share - base, 0), child.weight,
                                               hungry_weight + child.weight);
        reach = std::min(level, child.floor + total);
      }
      child.reach = std::max(child.share, std::min(reach, child.limit.value_or(reach)));
    }
  }

  const std::vector<Branch>& branches_;
  std::vector<Member> members_;  // the branches, then their pools, then the pods
};

}  // namespace

Division Divide(const std::vector<Branch>& branches, const std::vector<Want>& wants) {
  return Divider(branches, wants).Run();
}

}  // namespace nodeledger
