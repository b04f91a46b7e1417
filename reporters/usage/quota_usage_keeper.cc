#include "reporters/usage/quota_usage_keeper.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "kube/api.h"
#include "reporters/publishing/objects.h"
#include "support/log.h"
#include "support/packed_text.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;

std::string PathOf(const PodName& name) { return kube::ObjectPath(QuotaUsagesPathIn(name.ns), name.name); }

// Their subject lacks its UID.
std::vector<Event> EventsOf(const PodName& name, const Conditions& before, const QuotaUsageContent& content) {
  std::vector<Event> events;
  for (const Signal signal : Transitions(before, content.conditions)) {
    const Condition& condition = content.conditions.at(signal);
    const bool began = condition.holds == true;
    events.push_back({name.ns,
                      {kOwnApiVersion, "QuotaUsage", name.name},
                      began,
                      began ? NamesOf(signal).type : NamesOf(signal).ended,
                      Explain(signal, content.use),
                      condition.since});
  }
  return events;
}

struct Delivery {
  EventQueue left;
  std::size_t refused = 0;
  std::optional<kube::ApiError> outage;  // why some are left
};

Delivery DeliverEvents(kube::Writer& api, EventQueue events) {
  Delivery delivery{std::move(events)};
  while (!delivery.left.empty() && !delivery.outage) {
    try {
      delivery.left.Deliver(api);
    } catch (const kube::ApiError& error) {
      if (error.IsTransient()) {
        delivery.outage = error;
      } else {
        ++delivery.refused;
        Log(LogLevel::kWarning, std::string("an Event about a quota was refused: ") + error.what());
      }
    }
  }
  return delivery;
}

Delivery Announce(kube::Writer& api, const std::string& quota, const std::string& uid, std::vector<Event> events) {
  EventQueue queue;
  for (Event& event : events) {
    Log(LogLevel::kInfo, quota + ' ' + event.reason + ": " + event.message);
    event.subject.uid = uid;
    // The Event of an object without a namespace would go to the namespace "default", which may be a tenant's.
    if (!event.ns.empty()) queue.Push(std::move(event));
  }
  return DeliverEvents(api, std::move(queue));
}

bool GetsObject(const Quota& quota, const QuotaInputs& inputs) {
  return (!quota.owner.uid.empty() || quota.is_implied) && inputs.CanHoldObjects(quota.ns);
}

}  // namespace

void QuotaUsageKeeper::Follow(const Watched& watched, const ClusterSnapshot& cluster) {
  const bool is_new_list = std::exchange(lists_, watched.lists) != watched.lists;
  std::unordered_map<const Record*, std::shared_ptr<const StoredQuotaUsage>> shown;
  for (const auto& object : watched.objects) shown[&records_[object->name]] = object;
  for (auto& [name, record] : records_) {
    record.is_wanted = false;
    const bool was_known = record.object.stored() != nullptr;
    if (!record.object.NoteWatched(shown[&record], is_new_list)) continue;
    record.pacer.NoteOverwritten();
    if (const auto& found = record.object.stored(); found && !was_known) {
      record.pacer.NoteFound(
          cluster.taken -
          std::clamp<std::chrono::seconds>(cluster.wall_time - found->written.value_or(cluster.wall_time), 0s, 1h));
    }
  }
}

Write QuotaUsageKeeper::MakeWrite(const PodName& name, const QuotaUsageContent& content, Instant now) {
  const std::shared_ptr<const StoredQuotaUsage>& stored = records_[name].object.stored();
  // Thousands of these can wait at once.
  auto send = [this, name, now, exists = stored != nullptr, quota = content.quota.source->id,
               packed = Pack(stored ? QuotaUsagePatch(stored->version, content) : QuotaUsageJson(name.name, content)),
               events = EventsOf(name, stored ? stored->published.conditions : Conditions(), content),
               summary = QuotaPacer::Summarize(content)](kube::Api& api) {
    const std::string body = Unpack(packed);
    const JsonDocument reply =
        exists ? api.JsonPatch(PathOf(name), body) : api.Create(QuotaUsagesPathIn(name.ns), body);
    auto written = std::make_shared<const StoredQuotaUsage>(DecodeQuotaUsage(reply.root()));
    // Two leaders cannot both write from the same resourceVersion, so no Event is sent twice.
    return [this, name, now, summary, written, announced = Announce(api, quota, written->revision.uid, events)] {
      Record& record = records_[name];
      record.object.NoteWritten(written);
      record.pacer.NoteWritten(summary, now);
      record.has_turn = false;
      undelivered_.PushAll(announced.left);
      status_.failures += announced.refused;
    };
  };
  return {std::move(send), [this, name](const kube::ApiError& error) {
            // A create gets a 404 if the namespace has just been deleted.
            return records_[name].object.NoteIfOvertaken(error) || error.status() == kube::kNotFound;
          }};
}

void QuotaUsageKeeper::DeleteOrphans() {
  std::erase_if(records_, [](const auto& entry) { return !entry.second.is_wanted && entry.second.object.IsGone(); });
  for (const auto& [name, record] : records_) {
    const std::shared_ptr<const StoredQuotaUsage>& orphan = record.object.stored();
    if (record.is_wanted || !orphan) continue;
    queue_.OfferDelete({Lane::kCreation, PathOf(name), &status_}, orphan->revision.uid,
                       [this, orphan] { records_[orphan->name].object.NoteWritten(nullptr); });
  }
}

void QuotaUsageKeeper::OfferUndeliveredEvents() {
  if (undelivered_.empty()) return;
  queue_.Offer({Lane::kCondition, "events", &status_}, [this] {
    auto send = [this, events = undelivered_](kube::Api& api) {
      const Delivery delivery = DeliverEvents(api, events);
      if (delivery.outage) throw kube::ApiError(*delivery.outage);
      return [this, settled = events.size(), refused = delivery.refused] {
        undelivered_.DropOldest(settled);
        status_.failures += refused;
      };
    };
    return Write{.send = std::move(send), .is_counted = false};
  });
}

std::vector<Conditions> QuotaUsageKeeper::Reconcile(const ClusterLedger& ledger, const Watched& watched,
                                                    const TotalsBook* book, bool may_delete) {
  const ClusterSnapshot& cluster = *ledger.snapshot;
  const Instant now = cluster.taken;
  const Duration interval = settings_.rewrite_interval;
  const std::vector<QuotaEntry>& quotas = ledger.quotas.entries;
  const std::vector<std::string> names = QuotaUsageNames(quotas);
  Follow(watched, cluster);

  std::vector<Conditions> conditions(quotas.size());
  const std::size_t routine_writes = RoutineWritesPerInterval(cluster.node_usages.size(), quotas.size());
  const auto content = [&ledger, book, refresh = RefreshPeriod(interval, quotas.size(), routine_writes)](
                           std::size_t i, const Conditions& now_holding) {
    const QuotaEntry& quota = ledger.quotas.entries[i];
    QuotaUsageContent made{quota, ledger.uses[i], now_holding, ledger.snapshot->wall_time, refresh};
    if (book == nullptr) return made;
    made.account = book->AccountOf(*quota.source, ledger.snapshot->quotas);
    made.totals_as_of = book->as_of;
    return made;
  };
  const auto offer = [&](Lane lane, std::size_t i) {
    const PodName name{quotas[i].source->ns, names[i]};
    queue_.Offer({lane, PathOf(name), &status_}, [this, name, content, i, now, wanted = conditions[i]] {
      return MakeWrite(name, content(i, wanted), now);
    });
  };

  std::vector<std::pair<Record*, std::size_t>> routine;
  for (std::size_t i = 0; i < quotas.size(); ++i) {
    const Quota& quota = *quotas[i].source;
    if (!GetsObject(quota, cluster.quotas)) continue;
    Record& record = records_[{quota.ns, names[i]}];
    record.is_wanted = true;
    if (quota.ns.empty() && !watched.knows_cluster_kind) continue;
    const PublishedQuota* stored = record.object.stored() ? &record.object.stored()->published : nullptr;
    const Conditions before = stored == nullptr ? Conditions() : stored->conditions;
    conditions[i] = record.tracker.Next(before, ledger.uses[i], settings_.hold, now, cluster.wall_time);
    const QuotaPacer::Due due = record.pacer.DueWrite(stored, content(i, conditions[i]), interval, now);
    if (due == QuotaPacer::Due::kRoutine) routine.emplace_back(&record, i);
    if (due != QuotaPacer::Due::kUrgent) continue;
    offer(Transitions(before, conditions[i]).empty() ? Lane::kCreation : Lane::kCondition, i);
  }

  std::ranges::stable_sort(routine, {}, [](const auto& due) { return due.first->pacer.written_at(); });
  for (const auto& [record, i] : routine) {
    if (!record->has_turn && routine_paused_until_ > now) continue;
    if (!std::exchange(record->has_turn, true))
      routine_paused_until_ =
          std::max(routine_paused_until_, now - interval / 3) + interval / static_cast<int>(routine_writes);
    offer(Lane::kRoutine, i);
  }
  if (may_delete) DeleteOrphans();
  OfferUndeliveredEvents();
  return conditions;
}

}  // namespace nodeledger
