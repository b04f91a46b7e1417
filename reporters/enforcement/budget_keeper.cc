#include "reporters/enforcement/budget_keeper.h"

#include <algorithm>
#include <utility>

#include "kube/api_error.h"
#include "kube/http.h"
#include "reporters/usage/node_usage_wire.h"

namespace nodeledger {
void BudgetKeeper::Follow(const ClusterSnapshot& cluster) {
  std::map<std::string, Record> earlier = std::exchange(records_, {});
  for (const auto& usage : cluster.node_usages) {
    auto known = earlier.extract(usage->node);
    // Keep our record, unless the stored serial is higher: then another leader or a person wrote the budget.
    if (known && known.mapped().object_uid == usage->revision.uid && known.mapped().serial >= usage->issued.serial) {
      Record& record = known.mapped();
      if (std::exchange(record.watched_version, usage->version) != usage->version) record.version = usage->version;
      records_.insert(std::move(known));
      continue;
    }
    Record record{usage->revision.uid, usage->issued.serial, BudgetPacer(interval_), usage->version, usage->version};
    const auto age = std::clamp<std::chrono::seconds>(cluster.wall_time - usage->issued_at.value_or(WallTime()), {},
                                                      std::chrono::hours(1));
    if (age < usage->issued.lifetime) planner_.Learn(usage->issued.budget);
    if (!usage->issued.budget.pods.empty()) record.pacer.NoteWritten(usage->issued.budget, cluster.taken - age);
    records_.emplace(usage->node, std::move(record));
  }
}

void BudgetKeeper::Reconcile(const ClusterLedger& ledger, const NodeTracker& nodes,
                             const std::function<bool()>& has_time, WriteStatus& status) {
  const Instant now = ledger.snapshot->taken;
  Follow(*ledger.snapshot);
  std::map<std::string, Budget> budgets;
  if (mode_ != EnforcementMode::kOff) budgets = planner_.Plan(ledger, nodes);

  std::vector<std::pair<Instant, const std::string*>> due;  // sorted by last write, oldest first
  for (const auto& [node, record] : records_) {
    budgets[node].is_dry_run = mode_ == EnforcementMode::kDryRun;
    if (record.pacer.IsDue(budgets[node], now)) due.emplace_back(record.pacer.written_at(), &node);
  }
  std::ranges::stable_sort(due, {}, &decltype(due)::value_type::first);

  status.health = {};
  for (const auto& [since, node] : due) {
    if (!has_time()) return;
    Record& record = records_.at(*node);
    try {
      // A failed write may still have been applied, so never reuse its serial.
      const JsonDocument reply =
          api_.MergePatch(NodeUsagePath(*node) + "/status",
                          BudgetPatch(record.version, {++record.serial, record.pacer.lifetime(), budgets[*node]}));
      record.version = reply.root()["metadata"]["resourceVersion"].Text();
      record.pacer.NoteWritten(std::move(budgets[*node]), now);
      status.NoteWrite();
    } catch (const kube::ApiError& error) {
      // Usually the agent has just reported. The watch will show that, and the next round tries again.
      if (error.status() == kube::kConflict) continue;
      // Turning enforcement off also removes our RBAC permission. A budget that we cannot clear expires anyway.
      if (mode_ == EnforcementMode::kOff && error.status() == kube::kForbidden) {
        record.pacer.NoteWritten({}, now);
        continue;
      }
      status.NoteFailure(error);
      if (error.IsTransient() || error.status() == kube::kForbidden) return;
    }
  }
}

}  // namespace nodeledger
