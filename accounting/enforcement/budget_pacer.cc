#include "accounting/enforcement/budget_pacer.h"

#include <algorithm>

#include "accounting/signals/change.h"

namespace nodeledger {
namespace {

// Writes are at least a fifth of an interval apart. Nodes report a shift in load one after another, and a write for
// each report would use up the burst before the last node has reported.
constexpr int kGapsPerInterval = 5;

Change ChangeOf(const Budget& before, const Budget& after) {
  const auto same_members = [](const PodBudget& a, const PodBudget& b) { return a.uid == b.uid && a.quota == b.quota; };
  const auto same_tree = [](const QuotaBudget& a, const QuotaBudget& b) {
    return std::tie(a.id, a.parent, a.weight, a.is_limiting) == std::tie(b.id, b.parent, b.weight, b.is_limiting);
  };
  if (before.is_dry_run != after.is_dry_run || !std::ranges::equal(before.pods, after.pods, same_members) ||
      !std::ranges::equal(before.quotas, after.quotas, same_tree)) {
    return Change::kLarge;
  }
  Change change = Change::kNoise;
  for (std::size_t i = 0; i < after.pods.size(); ++i) {
    for (const auto figure : {&PodBudget::share, &PodBudget::reach})
      change = std::max(change, CpuChange(before.pods[i].*figure, after.pods[i].*figure));
  }
  for (std::size_t i = 0; i < after.quotas.size(); ++i)
    change = std::max(change, CpuChange(before.quotas[i].ceiling, after.quotas[i].ceiling));
  return change;
}

}  // namespace

bool BudgetPacer::IsDue(const Budget& stored, const Budget& wanted, const Pace& pace, Instant now) const {
  if (wanted.pods.empty() || stored.pods.empty()) return wanted.pods.empty() != stored.pods.empty();
  if (now - written_at_ < pace.interval / kGapsPerInterval) return false;
  const Change change = ChangeOf(stored, wanted);
  return (change == Change::kLarge || !pace.IsStretched()) && allowance_.Permits(now, change, pace.routine);
}

void BudgetPacer::NoteWritten(const Pace& pace, Instant when) {
  allowance_.Spend(when, pace.routine);
  written_at_ = when;
}

}  // namespace nodeledger
