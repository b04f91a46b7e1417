#include "accounting/advice/rules.h"

#include <algorithm>

#include "accounting/history/level_watch.h"
#include "accounting/quota/resource_keys.h"
#include "accounting/values/apportion.h"

namespace nodeledger::advice {
namespace {

using history::Level;

constexpr std::size_t kWorkloadsNamed = 5;
constexpr Quantity kMebibyte = Quantity::Bytes(1ULL << 20U);

// Where the history has the figures of CPU or of memory.
struct Measure {
  Quantity Totals::*used = nullptr;
  Quantity Totals::*requested = nullptr;
  Level peak{};
  Level peak_requested{};
  std::optional<Quantity> Use::*now = nullptr;
  Quantity step;  // the finest value to advise; ten of these are the least saving
};

const Measure& MeasureOf(std::string_view resource) {
  static const Measure kOfCpu{&Totals::cpu, &Totals::requested_cpu, Level::kPeakCpu, Level::kPeakRequestedCpu,
                              &Use::cpu,    Quantity::Millis(10)};
  static const Measure kOfMemory{&Totals::memory,    &Totals::requested_memory,
                                 Level::kPeakMemory, Level::kPeakRequestedMemory,
                                 &Use::memory,       kMebibyte * 16};
  return resource == kCpu ? kOfCpu : kOfMemory;
}

bool IsMeasured(std::string_view resource) { return resource == kCpu || resource == kMemory; }

Quantity Over(Quantity amount, int divisor) { return Quantity::Nanos(amount.nanos() / divisor, amount.format()); }

std::int64_t WatchedSeconds(const history::Record& record) {
  return std::max<std::int64_t>(record.levels.steps().at(static_cast<std::size_t>(Level::kWatched)), 1);
}

Quantity PerSecond(Quantity total, const history::Record& record) {
  return Quantity::Nanos(total.nanos() / WatchedSeconds(record));
}

// The totals also have the time in which no aggregator watched, so that part of them is taken off.
Quantity MeanOf(Quantity total, const history::Record& record) {
  const Int128 running = record.levels.OrZero(Level::kRunning).nanos();
  const Int128 metered = record.totals.pod_time.nanos();
  return PerSecond(running < metered ? Quantity::Nanos(Proportion(total.nanos(), running, metered)) : total, record);
}

// The rounds can miss a short burst, but the totals cannot.
std::optional<Quantity> PeakOf(const history::Record& record, const Measure& measure) {
  const std::optional<Quantity> peak = record.levels.Of(measure.peak);
  return peak ? std::optional(std::max(*peak, MeanOf(record.totals.*measure.used, record))) : std::nullopt;
}

// Rounds up by at most a tenth or one step, to a value that people would write.
Quantity Rounded(Quantity amount, std::string_view resource) {
  Quantity step = IsMeasured(resource) ? MeasureOf(resource).step : Quantity::Units(1);
  for (const int factor = resource == kMemory ? 2 : 10; Over(amount, 10 * factor) >= step;) step = step * factor;
  const Quantity least = std::max(amount, step);
  return Sum(least, step) ? least.RoundedUpTo(step).In(step.format()) : amount;
}

Quantity WithHeadroom(Quantity need, std::string_view resource) {
  return Rounded(Sum(need, Over(need, 4)).value_or(need), resource);
}

std::string InTime(const history::Record& record) {
  const std::int64_t minutes = WatchedSeconds(record) / 60;
  const std::int64_t hours = minutes / 60;
  if (hours >= 48) return "in " + std::to_string(hours / 24) + " days";
  return hours >= 2 ? "in " + std::to_string(hours) + " hours" : "in " + std::to_string(minutes) + " min";
}

Quantity RequestedNow(const Subject& subject, std::string_view resource) {
  Quantity sum;
  for (const LivePod* pod : subject.pods) AddUnlessOutOfRange(sum, pod->charge->requests.OrZero(resource));
  return sum;
}

// The most that the subject's pods have used or requested. Empty if their use was never seen.
std::optional<Quantity> NeedOf(const Subject& subject, std::string_view resource) {
  const Measure& measure = MeasureOf(resource);
  const std::optional<Quantity> peak = PeakOf(subject.record, measure);
  if (!peak) return std::nullopt;
  return std::max({*peak, subject.record.levels.OrZero(measure.peak_requested), RequestedNow(subject, resource)});
}

// Those that leave the most of their request unused.
std::vector<Workload> LargestCauses(const std::vector<const LivePod*>& pods, const char* resource) {
  std::map<std::string_view, Workload> by_subject;
  for (const LivePod* pod : pods) {
    Workload& workload =
        by_subject.try_emplace(pod->workload, Workload{pod->workload, 0, {}, Quantity()}).first->second;
    ++workload.pods;
    AddUnlessOutOfRange(workload.requested, pod->charge->requests.OrZero(resource));
    workload.used = Sum(workload.used, pod->used.*MeasureOf(resource).now);
  }
  const auto unused = [](const Workload& each) { return Remainder(each.requested, each.used.value_or(Quantity())); };
  std::vector<Workload> causes;
  for (auto& [subject, workload] : by_subject) {
    if (unused(workload) > Over(workload.requested, 5)) causes.push_back(std::move(workload));
  }
  std::ranges::stable_sort(causes, std::greater(), unused);
  causes.resize(std::min(causes.size(), kWorkloadsNamed));
  return causes;
}

bool IsWorthSaving(Quantity reserved, Quantity need, Quantity value, const char* resource) {
  return Over(reserved, 2) >= need && Remainder(reserved, value) >= MeasureOf(resource).step * 10;
}

// True if the key bounds the sum of the requests of all the quota's pods.
bool BoundsRequests(std::string_view key, std::string_view resource) {
  return key == resource || key == "requests." + std::string(resource);
}

// The quota's own key for the requests of a resource. Empty if there is none, or if other pods are charged to it too.
std::string KeyToLower(const Subject& subject, const char* resource, Quantity requested) {
  if (subject.quota == nullptr || subject.quota->source->is_queue) return "";
  for (const auto& [key, figures] : subject.quota->resources) {
    if (BoundsRequests(key, resource) && figures.capacity >= requested && figures.used == requested) return key;
  }
  return "";
}

// What the history and the present say of the amount that is charged to a key, or used under it.
Quantity DemandOn(const Subject& quota, const std::string& key, const QuotaResource& figures) {
  const std::string resource(ResourceOfKey(*quota.quota, key));
  const history::Record& record = quota.record;
  Quantity demand = figures.used.value_or(Quantity());
  if (!IsMeasured(resource))
    return BoundsRequests(key, resource) ? std::max(demand, MeanOf(record.totals.devices.OrZero(resource), record))
                                         : demand;
  const Measure& measure = MeasureOf(resource);
  if (BoundsRequests(key, resource)) demand = std::max(demand, record.levels.OrZero(measure.peak_requested));
  const std::optional<Ceiling> ceiling = CeilingOf(*quota.quota, resource.c_str());
  if (ceiling && ceiling->amount == figures.capacity) demand = std::max(demand, record.levels.OrZero(measure.peak));
  return demand;
}

}  // namespace

std::optional<Advice> AdviseOnRequests(const Subject& subject, const char* resource) {
  const Measure& measure = MeasureOf(resource);
  const std::optional<Quantity> peak = PeakOf(subject.record, measure);
  if (!peak) return std::nullopt;
  // Requests that were lowered yesterday are no longer waste, and those that came today have no history.
  const Quantity now = RequestedNow(subject, resource);
  const Quantity mean = MeanOf(subject.record.totals.*measure.requested, subject.record);
  const Quantity reserved = mean >= now - Over(now, 20) ? now : mean;
  const Quantity value = WithHeadroom(*peak, resource);
  if (!IsWorthSaving(reserved, *peak, value, resource)) return std::nullopt;
  const Quantity saving = (reserved - value).RoundedUpTo(StepOf(resource)).In(measure.step.format());
  const std::string key = KeyToLower(subject, resource, now);
  return Advice{"over-requested",
                subject.id,
                resource,
                saving,
                "its pods request " + Readable(now, resource) + " now, and " + Readable(mean, resource) +
                    " on average; their peak use " + InTime(subject.record) + " was " + Readable(*peak, resource),
                std::string("the ") + resource + " requests of its pods together" +
                    (key.empty() ? "" : ", and then its " + key + ','),
                Rounded(now - saving, resource),
                LargestCauses(subject.pods, resource)};
}

std::optional<Advice> AdviseOnGuarantee(const Subject& quota, const char* resource) {
  const Quantity least = GuaranteeOf(*quota.quota->source, resource);
  const std::optional<Quantity> need = NeedOf(quota, resource);
  if (!need || quota.quota->source->is_queue) return std::nullopt;
  const Quantity value = WithHeadroom(*need, resource);
  if (!IsWorthSaving(least, *need, value, resource)) return std::nullopt;
  return Advice{"unused-guarantee",
                quota.id,
                resource,
                least - value,
                "it is guaranteed " + Readable(least, resource) + "; " + InTime(quota.record) +
                    " its pods used or requested " + Readable(*need, resource) + " at most",
                std::string("its guarantee of ") + resource,
                value};
}

std::optional<Advice> AdviseOnFullKey(const Subject& quota, const std::string& key) {
  const QuotaResource& figures = quota.quota->resources.at(key);
  const std::string resource(ResourceOfKey(*quota.quota, key));
  const std::optional<Level> level = history::FullLevelOf(resource);
  if (!level || !figures.capacity) return std::nullopt;
  const Int128 percent = PerSecond(quota.record.levels.OrZero(*level) * 100, quota.record).StepsOf(Quantity::Units(1));
  const Quantity demand = DemandOn(quota, key, figures);
  // A key that has been raised since is no longer near.
  if (percent < 25 || !history::IsNear(demand, *figures.capacity)) return std::nullopt;
  return Advice{"at-ceiling",
                quota.id,
                resource,
                std::nullopt,
                InTime(quota.record) + " it was at 90% or more of its ceiling for " +
                    std::to_string(static_cast<int>(std::min<Int128>(percent, 100))) + "% of the time; " + key +
                    " allows " + Readable(*figures.capacity, resource) + ", and its pods came to " +
                    Readable(demand, resource),
                "its " + key,
                WithHeadroom(std::max(demand, *figures.capacity), resource)};
}

std::optional<Advice> AdviseOnLooseKey(const Subject& quota, const std::string& key) {
  const std::optional<Quantity>& capacity = quota.quota->resources.at(key).capacity;
  const std::string resource(ResourceOfKey(*quota.quota, key));
  const Quota& source = *quota.quota->source;
  // Where quotas share what they leave unused, a high maximum is the very idea.
  const bool lends = source.is_queue || !source.guarantee.empty();
  if (!capacity || lends || !IsMeasured(resource) || !BoundsRequests(key, resource)) return std::nullopt;
  const std::optional<Quantity> need = NeedOf(quota, resource);
  if (!need || Over(*capacity, 4) < *need) return std::nullopt;
  const Quantity value = std::max(WithHeadroom(*need, resource), MeasureOf(resource).step * 10);
  if (Remainder(*capacity, value) < MeasureOf(resource).step * 100) return std::nullopt;
  return Advice{"loose-ceiling",
                quota.id,
                resource,
                std::nullopt,
                key + " allows " + Readable(*capacity, resource) + "; " + InTime(quota.record) +
                    " its pods used or requested " + Readable(*need, resource) + " at most",
                "its " + key,
                value};
}

std::optional<Advice> AdviseOnPinnedCpus(const Subject& space) {
  std::vector<const LivePod*> idlers;
  std::size_t idle = 0;
  std::size_t pinned = 0;
  for (const LivePod* pod : space.pods) {
    if (pod->idle_cpus == 0) continue;
    idlers.push_back(pod);
    idle += pod->idle_cpus;
    pinned += pod->pinned_cpus;
  }
  const std::optional<Quantity> peak = space.record.levels.Of(Level::kPeakGuaranteedCpu);
  if (!peak) return std::nullopt;
  const Quantity mean = MeanOf(space.record.totals.pinned_cpu, space.record);
  // The totals trail the clock, so a mean of 2 CPUs reads as a little less.
  const Int128 always_idle = Remainder(mean + Quantity::Millis(100), *peak).nanos() / Quantity::kNanosPerUnit;
  const auto saving = static_cast<std::size_t>(std::min<Int128>(always_idle, std::min(idle, pinned)));
  if (saving == 0) return std::nullopt;
  return Advice{"idle-pinned-cpus",
                space.id,
                kCpu,
                Quantity::Count(saving),
                std::to_string(idle) + " of its pinned CPUs idle now; " + InTime(space.record) + " it held " +
                    Readable(mean, kCpu) + " on average, and its Guaranteed pods used " + Readable(*peak, kCpu) +
                    " at most",
                pinned == saving ? "the idle pods to Burstable, and so their exclusive CPUs"
                                 : "the exclusive CPUs of the idle pods together",
                Quantity::Count(pinned - saving),
                LargestCauses(idlers, kCpu)};
}

std::optional<Advice> AdviseOnOverhead(const Subject& runtime_class, const char* resource, Quantity declared) {
  const Measure& measure = MeasureOf(resource);
  const history::Record& record = runtime_class.record;
  const std::optional<Quantity> peak = record.levels.Of(measure.peak);
  if (!peak) return std::nullopt;
  const Quantity value = WithHeadroom(*peak, resource);
  // Up to one step is the pause container, which no RuntimeClass declares.
  const bool is_low = Remainder(*peak, declared) > measure.step;
  if (!is_low && (Over(declared, 2) < *peak || declared <= value)) return std::nullopt;
  const Int128 pods = PerSecond(record.levels.OrZero(Level::kRunning), record).StepsOf(Quantity::Units(1));
  const Result<Quantity> saving = Attempt([&] { return Remainder(declared, value) * pods; });
  const std::string measured =
      std::string_view(resource) == kCpu ? " the mean overhead of its pods" : " the overhead of one pod";
  return Advice{is_low ? "overhead-too-low" : "overhead-too-high",
                runtime_class.id,
                resource,
                is_low || !saving ? std::nullopt : std::optional(*saving),
                "it declares " + Readable(declared, resource) + "; " + InTime(record) + measured + " was " +
                    Readable(*peak, resource) + " at most, and it had " +
                    Quantity::Units(static_cast<std::int64_t>(pods)).ToString() + " pods on average",
                std::string("overhead.podFixed.") + resource,
                value};
}

}  // namespace nodeledger::advice
