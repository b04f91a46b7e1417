#include "reporters/usage/quota_usage_keeper.h"

#include <algorithm>
#include <utility>

#include "reporters/publishing/objects.h"
#include "support/log.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;

// After the API server rejects a write, that object waits this long, so that it does not starve the others.
constexpr Duration kRetryRefused = 5s;
// Each rewrite interval allows one routine write per node, but at least this many, for the sake of small clusters.
constexpr std::size_t kLeastRoutineWrites = 100;
std::string PathOf(const PodName& name) { return QuotaUsagesPathIn(name.ns) + '/' + kube::UrlEncode(name.name); }

}  // namespace

void QuotaUsageKeeper::Follow(const std::vector<std::shared_ptr<const StoredQuotaUsage>>& watched,
                              const ClusterSnapshot& cluster) {
  std::map<const Record*, std::shared_ptr<const StoredQuotaUsage>> shown;
  for (const auto& object : watched) shown[&records_[object->name]] = object;
  for (auto& [name, record] : records_) {
    record.is_wanted = false;
    const std::shared_ptr<const StoredQuotaUsage>& now = shown[&record];
    if (std::exchange(record.watched, now) == now) continue;
    const bool is_same_object = now && record.stored && now->revision.uid == record.stored->revision.uid;
    if (is_same_object && now->revision.generation < record.stored->revision.generation) continue;  // the watch lags
    if (!is_same_object || now->revision != record.stored->revision) record.pacer.NoteOverwritten();
    if (now && !record.stored) {
      record.pacer.NoteFound(cluster.taken - std::clamp<std::chrono::seconds>(
                                                 cluster.wall_time - now->written.value_or(cluster.wall_time), 0s, 1h));
    }
    record.stored = now;
  }
}

void QuotaUsageKeeper::Write(Record& record, const std::string& name, const QuotaUsageContent& content, Instant now) {
  const Quota& quota = *content.quota.source;
  const Conditions before = record.stored ? record.stored->published.conditions : Conditions();
  const JsonDocument reply =
      record.stored ? api_.JsonPatch(PathOf({quota.ns, name}), QuotaUsagePatch(record.stored->version, content))
                    : api_.Create(QuotaUsagesPathIn(quota.ns), QuotaUsageJson(name, content));
  StoredQuotaUsage stored = DecodeQuotaUsage(reply.root());
  // Send Events only after the write succeeded.
  // Two leaders cannot both write from the same resourceVersion, so no Event is sent twice.
  for (const Signal signal : Transitions(before, content.conditions)) {
    const Condition& condition = content.conditions.at(signal);
    const bool began = condition.holds == true;
    const Event event{quota.ns,
                      {kOwnApiVersion, "QuotaUsage", name, stored.revision.uid},
                      began,
                      began ? NamesOf(signal).type : NamesOf(signal).ended,
                      Explain(signal, content.use),
                      condition.since};
    Log(LogLevel::kInfo, quota.id + ' ' + event.reason + ": " + event.message);
    events_.Push(event);
  }
  record.stored = std::make_shared<StoredQuotaUsage>(std::move(stored));
  record.pacer.NoteWritten(content, now);
  record.health = {};
}

void QuotaUsageKeeper::DeleteOrphans(const std::function<bool()>& has_time) {
  for (auto& [name, record] : records_) {
    if (record.is_wanted || !record.stored || !has_time()) continue;
    api_.Delete(PathOf(name), record.stored->revision.uid);
    record.stored.reset();
  }
  std::erase_if(records_, [](const auto& entry) {
    return !entry.second.is_wanted && !entry.second.stored && !entry.second.watched;
  });
}

std::vector<Conditions> QuotaUsageKeeper::Reconcile(const ClusterLedger& ledger,
                                                    const std::vector<std::shared_ptr<const StoredQuotaUsage>>& watched,
                                                    bool may_delete, const std::function<bool()>& has_time,
                                                    WriteStatus& status) {
  const ClusterSnapshot& cluster = *ledger.snapshot;
  const Instant now = cluster.taken;
  const std::vector<QuotaEntry>& quotas = ledger.quotas.entries;
  const std::vector<std::string> names = QuotaUsageNames(quotas);
  Follow(watched, cluster);

  status.health = {};
  std::vector<Conditions> conditions(quotas.size());
  const std::size_t routine_writes = std::max(cluster.node_usages.size(), kLeastRoutineWrites);
  const Duration refresh = RefreshPeriod(settings_.rewrite_interval, quotas.size(), routine_writes);
  const auto content = [&](std::size_t i) {
    return QuotaUsageContent{quotas[i], ledger.uses[i], conditions[i], cluster.wall_time, refresh};
  };
  std::vector<Due> dues;
  for (std::size_t i = 0; i < quotas.size(); ++i) {
    if (quotas[i].source->owner.uid.empty() || !cluster.quotas.CanHoldObjects(quotas[i].source->ns)) continue;
    Record& record = records_[{quotas[i].source->ns, names[i]}];
    record.is_wanted = true;
    conditions[i] = record.tracker.Next(record.stored ? record.stored->published.conditions : Conditions(),
                                        ledger.uses[i], settings_.hold, now, cluster.wall_time);
    const QuotaPacer::Due due = record.pacer.DueWrite(record.stored ? &record.stored->published : nullptr, content(i),
                                                      settings_.rewrite_interval, now);
    if (due != QuotaPacer::Due::kNo)
      dues.push_back({due == QuotaPacer::Due::kRoutine, record.pacer.written_at(), i, &record});
    status.health.Update(record.health);
  }
  std::ranges::sort(dues, {}, [](const Due& due) { return std::tie(due.is_routine, due.since, due.quota); });

  const Duration routine_cost = settings_.rewrite_interval / routine_writes;
  try {
    for (const Due& due : dues) {
      if (!has_time() || (due.is_routine && routine_paused_until_ > now)) break;
      if (due.is_routine)
        routine_paused_until_ = std::max(routine_paused_until_, now - settings_.rewrite_interval / 3) + routine_cost;
      TryToWrite(*due.record, names[due.quota], content(due.quota), now, status);
    }
    if (may_delete) DeleteOrphans(has_time);
    events_.Deliver(api_);
  } catch (const kube::ApiError& error) {
    status.NoteFailure(error);
  }
  return conditions;
}

void QuotaUsageKeeper::TryToWrite(Record& record, const std::string& name, const QuotaUsageContent& content,
                                  Instant now, WriteStatus& status) {
  try {
    Write(record, name, content, now);
    status.NoteWrite();
  } catch (const kube::ApiError& error) {
    if (error.IsTransient()) throw;
    if (error.status() == kube::kNotFound) record.stored.reset();
    // Someone else changed or deleted the object first. The watch will show that soon.
    if (error.status() == kube::kConflict || error.status() == kube::kNotFound) return;
    status.NoteFailure(error);
    record.health = Failure{error.what()};
    record.pacer.PauseUntil(now + kRetryRefused);
  }
}

}  // namespace nodeledger
