#include "accounting/enforcement/planner.h"

#include <algorithm>
#include <set>

#include "accounting/enforcement/division.h"
#include "accounting/quota/resource_keys.h"

namespace nodeledger {
namespace {

// Above 100, because a pod that runs at its own limit measures slightly above that limit.
constexpr int kLimitsAbovePercent = 102;
constexpr int kLowBelowPercent = 90;
constexpr Quantity kBoundless = Quantity::Units(100'000);

Quantity WholeMillis(Quantity amount) { return Quantity::Millis(1) * (amount.nanos() / Quantity::kNanosPerMilli); }

// The quotas that have opted in and have a ceiling, with their pods.
struct BudgetTrees {
  std::vector<Branch> branches;
  std::vector<const Quota*> quotas;         // one for each branch
  std::vector<Want> wants;                  // the wants of one pod are adjacent
  std::vector<const ClusterPod*> cappable;  // one for each want; null if the pod cannot be capped
};

class BudgetTreeBuilder {
 public:
  explicit BudgetTreeBuilder(const ClusterLedger& ledger) : ledger_(ledger), branch_of_(ledger.quotas.entries.size()) {
    for (const LedgerSystem& system : ledger.quotas.systems) {
      const std::vector<Quota>& quotas = system.model->quotas();
      if (std::ranges::none_of(quotas, &Quota::enforces_cpu)) continue;
      for (const std::size_t i : TopDownOrder(quotas)) {
        const std::optional<std::size_t> parent = quotas[i].parent;
        if (quotas[i].enforces_cpu)
          AddBranch(system.entries[i], parent ? branch_of_[system.entries[*parent]] : std::nullopt);
      }
    }
  }

  // Gives pods only to the trees in which some quota `may_limit`. In a large cluster those are few, and the wants of
  // all pods would take more memory than anything else.
  template <typename MayLimit>
  BudgetTrees Build(const NodeTracker& nodes, const MayLimit& may_limit) && {
    if (trees_.branches.empty()) return {};
    const std::vector<Branch>& branches = trees_.branches;
    std::vector<Quantity> demands(branches.size());
    ForEachWant(nodes,
                [&demands](const Want& want, const ClusterPod* /*pod*/) { demands[want.branch] += want.demand; });

    std::vector<bool> is_wanted(branches.size());
    for (std::size_t i = branches.size(); i-- > 0;) {
      if (branches[i].limit && may_limit(trees_.quotas[i]->id, demands[i], *branches[i].limit)) is_wanted[i] = true;
      if (const auto parent = branches[i].parent) {
        demands[*parent] += demands[i];
        if (is_wanted[i]) is_wanted[*parent] = true;
      }
    }
    if (std::ranges::count(is_wanted, true) == 0) return {};
    for (std::size_t i = 0; i < branches.size(); ++i) is_wanted[i] = is_wanted[branches[i].parent.value_or(i)];

    ForEachWant(nodes, [&](const Want& want, const ClusterPod* cappable) {
      if (!is_wanted[want.branch]) return;
      trees_.wants.push_back(want);
      trees_.cappable.push_back(cappable);
    });
    return std::move(trees_);
  }

 private:
  void AddBranch(std::size_t entry, std::optional<std::size_t> parent) {
    const Quota& quota = *ledger_.quotas.entries[entry].source;
    const std::optional<Ceiling> ceiling = CeilingOf(ledger_.quotas.entries[entry], kCpu);
    if (!ceiling) return;
    const bool binds_itself = !parent || ceiling->source == &quota;
    branch_of_[entry] = trees_.branches.size();
    trees_.branches.push_back({parent, binds_itself ? std::optional(ceiling->amount) : std::nullopt,
                               quota.cpu_guarantee,
                               std::min(quota.cpu_weight.value_or(ceiling->amount), kBoundless * 1000)});
    trees_.quotas.push_back(&quota);
  }

  // The second argument of `visit` is null if the pod cannot be capped.
  template <typename Visit>
  void ForEachWant(const NodeTracker& nodes, const Visit& visit) {
    for (const auto& pod : ledger_.snapshot->pods) {
      if (!pod->charge.is_scheduled || HasEnded(pod->charge.phase)) continue;
      ForEachBranch(pod->charge, [&](std::size_t branch) { VisitWant(*pod, branch, nodes.Of(*pod->node), visit); });
    }
    // Their use stands for that of the short pods which have taken their place, and which no cap reaches in time.
    for (const DepartedPod& pod : ledger_.departed) {
      const Quantity use = pod.reading->use.cpu().value_or(Quantity());
      ForEachBranch(pod.reading->binding->AsPod(),
                    [&](std::size_t branch) { visit(Want{.branch = branch, .floor = use, .demand = use}, nullptr); });
    }
  }

  template <typename Visit>
  void ForEachBranch(const PodCharge& pod, const Visit& visit) {
    for (const LedgerSystem& system : ledger_.quotas.systems) {
      bound_.clear();
      system.model->BindStrictly(pod, bound_);
      for (const std::size_t quota : bound_) {
        if (const auto branch = branch_of_[system.entries[quota]]) visit(*branch);
      }
    }
  }

  template <typename Visit>
  static void VisitWant(const ClusterPod& pod, std::size_t branch, const NodeTracker::ReportState& node,
                        const Visit& visit) {
    const PodReading* reading = node.report == nullptr ? nullptr : node.report->Find(pod.uid);
    const PodEnforcement* state = reading == nullptr ? nullptr : reading->enforcement.get();
    const Quantity use = reading == nullptr ? Quantity() : reading->use.cpu().value_or(Quantity());
    const bool enforces = node.report != nullptr && node.report->enforcement != EnforcementMode::kOff;
    const bool is_cappable = node.is_fresh && enforces && (state == nullptr || state->spared.empty());
    const Quantity request = pod.charge.requests.OrZero(kCpu);
    const Quantity demand = is_cappable && state != nullptr ? state->demand.value_or(use) : use;
    visit(Want{.branch = branch,
               .floor = is_cappable ? std::max(request, kLeastCap) : use,
               .demand = demand,
               .weight = request},
          is_cappable ? &pod : nullptr);
  }

  const ClusterLedger& ledger_;
  std::vector<std::optional<std::size_t>> branch_of_;  // by entry
  std::vector<std::size_t> bound_;
  BudgetTrees trees_;
};

// Lowers a pod's demand in each quota tree to its reach in its other trees, because it cannot use more than that.
// Returns false if no pod is in several trees.
bool CutToOtherTrees(BudgetTrees& trees, const Division& division) {
  bool any = false;
  for (std::size_t first = 0, end = 0; first < trees.wants.size(); first = end) {
    for (end = first + 1;
         end < trees.wants.size() && trees.cappable[first] != nullptr && trees.cappable[end] == trees.cappable[first];)
      ++end;
    if (end == first + 1) continue;
    any = true;
    for (std::size_t i = first; i < end; ++i) {
      for (std::size_t other = first; other < end; ++other) {
        if (other != i)
          trees.wants[i].demand =
              std::min(trees.wants[i].demand, std::max(division.wants[other].reach, trees.wants[other].floor));
      }
    }
  }
  return any;
}

Division DivideAsIfAllWereBusy(const BudgetTrees& trees) {
  std::vector<Want> wants = trees.wants;
  for (std::size_t i = 0; i < wants.size(); ++i) {
    if (trees.cappable[i] != nullptr) wants[i].demand = kBoundless;
  }
  return Divide(trees.branches, wants);
}

// Cuts the division into one budget for each node.
class Slicer {
 public:
  Slicer(const BudgetTrees& trees, const Division& division, std::vector<bool> is_limiting)
      : trees_(trees),
        division_(division),
        is_limiting_(std::move(is_limiting)),
        is_limited_(is_limiting_),
        fixed_(trees.branches.size()),
        nodes_(trees.branches.size()) {
    for (std::size_t i = 0; i < trees.wants.size(); ++i) {
      if (trees.cappable[i] == nullptr) fixed_[trees.wants[i].branch] += trees.wants[i].demand;
    }
    for (std::size_t i = trees.branches.size(); i-- > 0;) {
      if (const auto parent = trees.branches[i].parent) fixed_[*parent] += fixed_[i];
    }
    for (std::size_t i = 0; i < trees.branches.size(); ++i) {
      if (const auto parent = trees.branches[i].parent; parent && is_limited_[*parent]) is_limited_[i] = true;
    }
  }

  std::map<std::string, Budget> Slice() && {
    const Division all_busy = DivideAsIfAllWereBusy(trees_);
    std::map<std::string, std::vector<std::size_t>> by_node;
    for (std::size_t i = 0; i < trees_.wants.size(); ++i) {
      if (trees_.cappable[i] != nullptr && is_limited_[trees_.wants[i].branch])
        by_node[*trees_.cappable[i]->node].push_back(i);
    }
    std::map<std::string, Places> places;
    for (const auto& [node, wants] : by_node) places[node] = PlacesOf(wants);

    std::map<std::string, Budget> budgets;
    for (const auto& [node, wants] : by_node) {
      Budget& budget = budgets[node];
      for (const auto& [branch, place] : places[node]) budget.quotas.push_back(Describe(branch, places[node]));
      for (const std::size_t i : wants) {
        const Quantity fair = WholeMillis(all_busy.wants[i].share);
        budget.pods.push_back({trees_.cappable[i]->uid.ToString(), places[node].at(trees_.wants[i].branch),
                               WholeMillis(division_.wants[i].share),
                               std::max(WholeMillis(division_.wants[i].reach), fair), fair});
      }
      std::ranges::sort(budget.pods, {}, [](const PodBudget& pod) { return std::tie(pod.uid, pod.quota); });
    }
    return budgets;
  }

 private:
  using Places = std::map<std::size_t, std::size_t>;  // each branch's index in one node's budget

  Places PlacesOf(const std::vector<std::size_t>& wants) {
    Places places;
    for (const std::size_t want : wants) {
      for (std::optional at = trees_.wants[want].branch; at && is_limited_[*at] && places.emplace(*at, 0).second;
           at = trees_.branches[*at].parent)
        ++nodes_[*at];
    }
    std::size_t next = 0;
    for (auto& [branch, place] : places) place = next++;
    return places;
  }

  [[nodiscard]] QuotaBudget Describe(std::size_t index, const Places& places) const {
    const Branch& branch = trees_.branches[index];
    QuotaBudget quota{.id = trees_.quotas[index]->id, .weight = branch.weight, .is_limiting = is_limiting_[index]};
    if (branch.parent && places.contains(*branch.parent)) quota.parent = places.at(*branch.parent);
    if (!branch.limit) return quota;
    const Quantity limit = std::min(*branch.limit, kBoundless * 1000);
    quota.ceiling = WholeMillis(Remainder(limit, fixed_[index]));
    quota.spare =
        WholeMillis(Quantity::Nanos(Remainder(limit, division_.branches[index].share).nanos() / nodes_[index]));
    return quota;
  }

  const BudgetTrees& trees_;
  const Division& division_;
  std::vector<bool> is_limiting_;
  std::vector<bool> is_limited_;  // the branch or one of its ancestors is limiting
  std::vector<Quantity> fixed_;
  std::vector<int> nodes_;
};

}  // namespace

void BudgetPlanner::Learn(const Budget& outstanding) {
  for (const QuotaBudget& quota : outstanding.quotas) {
    if (quota.is_limiting) limiting_.try_emplace(quota.id);
  }
}

bool BudgetPlanner::IsLimiting(const std::string& id, Quantity demand, Quantity ceiling, Instant now) {
  if (demand.nanos() * 100 / kLimitsAbovePercent > ceiling.nanos()) limiting_.try_emplace(id);
  const auto state = limiting_.find(id);
  if (state == limiting_.end()) return false;
  std::optional<Instant>& low_since = state->second;
  low_since =
      demand.nanos() * 100 / kLowBelowPercent < ceiling.nanos() ? std::optional(low_since.value_or(now)) : std::nullopt;
  return !low_since || now - *low_since < release_after_;
}

std::map<std::string, Budget> BudgetPlanner::Plan(const ClusterLedger& ledger, const NodeTracker& nodes) {
  BudgetTrees trees =
      BudgetTreeBuilder(ledger).Build(nodes, [this](const std::string& id, Quantity demand, Quantity ceiling) {
        return demand > ceiling || limiting_.contains(id);
      });
  Division division = Divide(trees.branches, trees.wants);

  std::vector<bool> is_limiting(trees.branches.size());
  std::set<std::string_view> still_limiting;
  for (std::size_t i = 0; i < trees.branches.size(); ++i) {
    const std::optional<Quantity>& limit = trees.branches[i].limit;
    is_limiting[i] =
        limit && IsLimiting(trees.quotas[i]->id, division.branches[i].demand, *limit, ledger.snapshot->taken);
    if (is_limiting[i]) still_limiting.insert(trees.quotas[i]->id);
  }
  std::erase_if(limiting_, [&](const auto& state) { return !still_limiting.contains(state.first); });
  if (limiting_.empty()) return {};

  if (CutToOtherTrees(trees, division)) division = Divide(trees.branches, trees.wants);
  return Slicer(trees, division, std::move(is_limiting)).Slice();
}

}  // namespace nodeledger
