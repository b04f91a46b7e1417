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

BudgetPacer::BudgetPacer(Duration interval) : interval_(interval), allowance_(interval) {}

bool BudgetPacer::IsDue(const Budget& wanted, Instant now) const {
  if (wanted.pods.empty() || written_.pods.empty()) return wanted.pods.empty() != written_.pods.empty();
  if (IsRenewal(now)) return true;
  if (now - written_at_ < interval_ / kGapsPerInterval) return false;
  return allowance_.Permits(now, ChangeOf(written_, wanted));
}

void BudgetPacer::NoteWritten(Budget budget, Instant when) {
  if (!IsRenewal(when)) allowance_.Spend(when);
  written_ = std::move(budget);
  written_at_ = when;
}

}  // namespace nodeledger
