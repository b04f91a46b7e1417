#include "reporters/enforcement/budget_keeper.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "kube/api.h"
#include "reporters/publishing/objects.h"

namespace nodeledger {
namespace {

// Every enforcing agent receives each renewal, so it must stay small. With more nodes out of date, none is renewed.
constexpr std::size_t kMostExceptions = 200;

}  // namespace

void BudgetKeeper::BeginTerm(const Watched& watched, WallTime now) {
  // The time keeps terms rising even after etcd is restored.
  term_ = std::chrono::milliseconds(now.time_since_epoch()).count();
  std::optional<WallTime> renewed;
  for (const auto& renewal : watched.renewals) {
    term_ = std::max(term_, renewal->spec.serial.term + 1);
    renewed = std::max(renewed, renewal->written);
  }
  for (const auto& stored : watched.budgets) {
    const IssuedBudget& issued = stored->spec.issued;
    term_ = std::max(term_, issued.serial.term + 1);
    const auto age = std::min<std::chrono::seconds>(now - std::max(renewed, stored->written).value_or(WallTime()),
                                                    std::chrono::hours(2));
    if (age < issued.lifetime) planner_.Learn(issued.budget);
    records_[stored->node].object.NoteWatched(stored, true);
  }
}

void BudgetKeeper::Follow(const Watched& watched) {
  const bool is_new_list = std::exchange(lists_, watched.lists) != watched.lists;
  std::unordered_set<const Record*> shown;
  for (const auto& stored : watched.budgets) {
    Record& record = records_[stored->node];
    shown.insert(&record);
    if (record.object.NoteWatched(stored, is_new_list)) record.is_foreign = true;
  }
  for (auto& [node, record] : records_) {
    if (!shown.contains(&record)) record.object.NoteWatched(nullptr, is_new_list);
  }
  const auto renewal = std::ranges::find(watched.renewals, kBudgetRenewalName, &BudgetRenewal::name);
  renewal_.NoteWatched(renewal == watched.renewals.end() ? nullptr : *renewal, is_new_list);
}

bool BudgetKeeper::OfferBudget(const NodeUsage& usage, NodeBudget::Spec wanted, const Pace& pace, Instant now) {
  static const NodeBudget::Spec kNone;
  Record& record = records_[usage.node];
  const std::shared_ptr<const NodeBudget>& object = record.object.stored();
  const NodeBudget::Spec& stored = object ? object->spec : kNone;
  const bool is_changed = record.pacer.IsDue(stored.issued.budget, wanted.issued.budget, pace, now);
  // An agent ignores a former leader's late write, and then has nothing to renew.
  const bool is_urgent = is_changed || (record.is_foreign && !wanted.issued.budget.pods.empty());
  if (!wanted.counted_until) wanted.counted_until = stored.counted_until;
  // The pace moves with each node that joins, so only its start and end are worth a write.
  const bool is_pace_news = (wanted.routine_period == Duration()) != (stored.routine_period == Duration());
  if (!is_urgent && !is_pace_news && wanted.counted_until == stored.counted_until) return false;

  const std::string path = kube::ObjectPath(kNodeBudgetsPath, usage.node);
  const auto make = [this, &usage, wanted = std::move(wanted), version = object ? object->version : "", is_changed,
                     pace, now]() mutable {
    wanted.issued.serial = NextSerial();
    const SpecWrite write =
        SpecWrite::Of("NodeBudget", kNodeBudgetsPath, usage.node, version, NodeBudgetSpecJson(wanted),
                      Owner{kOwnApiVersion, "NodeUsage", usage.node, usage.revision.uid});
    const auto send = [this, write, is_changed, pace, now](kube::Api& api) {
      const JsonDocument reply = write.SendTo(api);
      return
          [this, is_changed, pace, now, written = std::make_shared<const NodeBudget>(DecodeNodeBudget(reply.root()))] {
            Record& done = records_[written->node];
            done.object.NoteWritten(written);
            done.is_foreign = false;
            if (is_changed) done.pacer.NoteWritten(pace, now);
          };
    };
    return Write{send, [this, node = usage.node](const kube::ApiError& error) {
                   return records_[node].object.NoteIfOvertaken(error);
                 }};
  };
  queue_.Offer({is_urgent ? Lane::kBudget : Lane::kAck, path, &status_}, make);
  if (!is_urgent || stored.issued.budget.pods.empty()) return false;
  return stored.issued.serial.term != term_ || queue_.WaitOf(Lane::kBudget, path) >= interval_;
}

void BudgetKeeper::OfferRenewal(std::vector<std::string> except, Instant now) {
  if (now - renewed_at_ < interval_ * 5 / 6 || except.size() > kMostExceptions) return;
  std::ranges::sort(except);
  const std::string path = kube::ObjectPath(kBudgetRenewalsPath, kBudgetRenewalName);
  queue_.Offer({Lane::kRenewal, path, &status_}, [this, except = std::move(except), now] {
    const SpecWrite write = SpecWrite::Of("BudgetRenewal", kBudgetRenewalsPath, kBudgetRenewalName,
                                          renewal_.stored() ? renewal_.stored()->version : "",
                                          RenewalJson({NextSerial(), BudgetLifetime(interval_), except}));
    const auto send = [this, write, now](kube::Api& api) {
      const JsonDocument reply = write.SendTo(api);
      return [this, now, written = std::make_shared<const BudgetRenewal>(DecodeBudgetRenewal(reply.root()))] {
        renewal_.NoteWritten(written);
        renewed_at_ = now;
      };
    };
    return Write{send, [this](const kube::ApiError& error) { return renewal_.NoteIfOvertaken(error); }};
  });
}

void BudgetKeeper::DeleteOrphans(const ClusterSnapshot& cluster) {
  std::unordered_set<std::string_view> reporting;
  for (const auto& usage : cluster.node_usages) reporting.insert(usage->node);
  std::erase_if(records_,
                [&](const auto& entry) { return !reporting.contains(entry.first) && entry.second.object.IsGone(); });
  for (const auto& [node, record] : records_) {
    const std::shared_ptr<const NodeBudget>& orphan = record.object.stored();
    if (!orphan || reporting.contains(node)) continue;
    queue_.OfferDelete({Lane::kBudget, kube::ObjectPath(kNodeBudgetsPath, node), &status_}, orphan->revision.uid,
                       [this, orphan] { records_[orphan->node].object.NoteWritten(nullptr); });
  }
}

void BudgetKeeper::Reconcile(const ClusterLedger& ledger, const NodeTracker& nodes, const Watched& watched,
                             const TotalsBook* book) {
  const ClusterSnapshot& cluster = *ledger.snapshot;
  if (term_ == 0) BeginTerm(watched, cluster.wall_time);
  Follow(watched);
  std::map<std::string, Budget> budgets;
  if (mode_ != EnforcementMode::kOff) budgets = planner_.Plan(ledger, nodes);

  const Pace pace = Pace::For(interval_, cluster.node_usages.size());
  std::vector<std::string> out_of_date;
  for (const auto& usage : cluster.node_usages) {
    NodeBudget::Spec wanted{{.lifetime = BudgetLifetime(interval_)},
                            book == nullptr ? std::nullopt : book->CountedUntil(usage->node),
                            pace.IsStretched() ? pace.routine : Duration()};
    if (const auto budget = budgets.find(usage->node); budget != budgets.end()) {
      wanted.issued.budget = std::move(budget->second);
      wanted.issued.budget.is_dry_run = mode_ == EnforcementMode::kDryRun;
    }
    if (OfferBudget(*usage, std::move(wanted), pace, cluster.taken)) out_of_date.push_back(usage->node);
  }
  DeleteOrphans(cluster);
  if (!budgets.empty()) OfferRenewal(std::move(out_of_date), cluster.taken);
}

}  // namespace nodeledger
