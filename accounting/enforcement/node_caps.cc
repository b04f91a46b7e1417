#include "accounting/enforcement/node_caps.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "accounting/enforcement/division.h"

namespace nodeledger {
namespace {

// A pod that uses this much of its cap, and is throttled this often, may want any amount more.
constexpr int kHeldAbovePercent = 85;
constexpr double kHeldThrottling = 0.25;

// The quota to name as the cause of a cap. Walking up from `quota`, that is the first limiting quota with no spare CPU,
// or else the first limiting quota.
const std::string& CauseOf(const Budget& budget, std::size_t quota) {
  const QuotaBudget* cause = nullptr;
  for (std::optional at = quota; at; at = budget.quotas[*at].parent) {
    const QuotaBudget& candidate = budget.quotas[*at];
    if (candidate.is_limiting && candidate.spare.IsZero()) return candidate.id;
    if (cause == nullptr && (candidate.is_limiting || !candidate.parent)) cause = &candidate;
  }
  return (cause == nullptr ? budget.quotas[quota] : *cause).id;
}

// A slice grows when its pods' demand rises above their shares, up to their reach. Other nodes give up that CPU after
// the next report.
std::vector<Branch> SlicesOf(const Budget& budget, const std::vector<Want>& wants) {
  std::vector<Quantity> slices(budget.quotas.size());
  for (std::size_t i = 0; i < wants.size(); ++i)
    slices[wants[i].branch] += std::max(budget.pods[i].share, std::min(wants[i].demand, budget.pods[i].reach));
  std::vector<Branch> branches(budget.quotas.size());
  for (std::size_t i = branches.size(); i-- > 0;) {
    const QuotaBudget& quota = budget.quotas[i];
    branches[i] = {.parent = quota.parent, .weight = quota.weight};
    if (quota.ceiling) branches[i].limit = std::min(*quota.ceiling, slices[i] + quota.spare);
    if (quota.parent) slices[*quota.parent] += slices[i];
  }
  return branches;
}

}  // namespace

std::map<std::string, Cap> DivideBudget(const Budget& budget, const std::map<std::string, LocalDemand>& pods) {
  std::vector<Want> wants;
  for (const PodBudget& pod : budget.pods) {
    const LocalDemand local = pods.contains(pod.uid) ? pods.at(pod.uid) : LocalDemand();
    wants.push_back(
        {pod.quota, std::max({local.request, pod.fair, kLeastCap}), pod.reach, local.demand, local.request});
  }
  std::map<std::string, Cap> caps;
  for (std::size_t i = 0; i < wants.size(); ++i) {
    const auto local = pods.find(budget.pods[i].uid);
    if (local == pods.end()) continue;
    wants[i].demand = local->second.most;
    const Quantity cpu = Divide(SlicesOf(budget, wants), wants).wants[i].share;
    wants[i].demand = local->second.demand;
    if (cpu >= local->second.most || (caps.contains(local->first) && caps[local->first].cpu <= cpu)) continue;
    caps[local->first] = {cpu, CauseOf(budget, wants[i].branch)};
  }
  return caps;
}

// The estimate covers the last two windows, so that a pod does not lose its share over one quiet moment.
Quantity DemandEstimator::Next(Quantity use, double throttled, const std::optional<Quantity>& cap, Quantity most) {
  const bool is_throttled_at_cap = cap && throttled > kHeldThrottling && use * 100 >= *cap * kHeldAbovePercent;
  const Quantity now = cap ? use + Quantity::Nanos(use.nanos() * std::lround(throttled * 100) / 100) : use;
  const Quantity before = std::exchange(last_, now).value_or(now);
  if (std::exchange(was_throttled_at_cap_, is_throttled_at_cap) || is_throttled_at_cap) return most;
  return std::min(most, Quantity::Nanos((now + before).nanos() / 2));
}

}  // namespace nodeledger
