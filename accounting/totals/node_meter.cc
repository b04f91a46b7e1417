#include "accounting/totals/node_meter.h"

#include <algorithm>
#include <utility>

namespace nodeledger {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostSealedBatches = 3;
// How long a cgroup's CPU time waits for its pod to be named, or for its counter to be readable again.
constexpr Duration kLongestPending = 10min;
// Longer than any pause between two reports. A pod this young counts as use until the next report, even if it ends.
constexpr Duration kYoungFor = 10min;
// The counters of a pass are not read at one instant, so the pods can be a little ahead of the node. A larger lead
// comes from containers outside the kubelet's tree, and must not hide later unattributed time.
constexpr Duration kLargestLeadPerCpu = 1s;

Totals HeldBy(const MeteredPod& pod, Duration time) {
  Totals held{.pod_time = InSeconds(time),
              .requested_cpu = HeldFor(pod.requests.OrZero(kCpu), time),
              .requested_memory = HeldFor(pod.requests.OrZero(kMemory), time),
              .pinned_cpu = HeldFor(Quantity::Count(pod.pinned_cpus), time)};
  for (const auto& [name, amount] : pod.requests) {
    if (IsExtendedResource(name) && !amount.IsZero()) held.devices[name] = HeldFor(amount, time);
  }
  return held;
}

}  // namespace

MeterTime NodeMeter::PositionAt(Instant time) const {
  return origin_ + std::chrono::floor<MeterTime>(time.time_since_epoch());
}

void NodeMeter::Resume(MeterState state) {
  if (state.boot != settings_.boot) {
    // The kernel's counters and its monotonic clock have started again from zero.
    state.open.to = std::max(state.open.to, settings_.booted);
    state = {.node_counter = Duration(), .sealed = std::move(state.sealed), .open = std::move(state.open)};
  }
  taken_ = state.taken;
  origin_ = state.open.to - std::chrono::floor<MeterTime>(state.taken.time_since_epoch());
  std::map<std::string, Tracked> earlier = std::exchange(pods_, {});
  for (const auto& [uid, counter] : state.counters) {
    Tracked& tracked =
        pods_[uid] = {.pod = earlier[uid].pod, .present = state.taken, .seen = state.taken, .counted = state.taken};
    tracked.consumed = earlier[uid].consumed;
    if (counter) tracked.counter.Advance(*counter, state.taken, {});
  }
  node_counter_ = {};
  if (state.node_counter) node_counter_.Advance(*state.node_counter, state.taken, {});
  surplus_ = state.surplus;
  is_surplus_settled_ = false;
  sealed_ = std::move(state.sealed);
  open_ = std::move(state.open);
}

NodeMeter::Tracked* NodeMeter::Track(const std::string& uid, const MeteredCgroup& cgroup, Instant now) {
  const PodLife& life = cgroup.life;
  const auto known = pods_.find(uid);
  const bool is_recreated =
      known != pods_.end() && !life.ended &&
      (known->second.has_ended || (known->second.inode != 0 && life.inode != 0 && known->second.inode != life.inode));
  if (known != pods_.end() && !is_recreated) return &known->second;
  // The agent whose state we have resumed may have counted a pod that was gone by then.
  if (life.ended && (!taken_ || (life.cpu_time ? life.read : *life.ended) <= *taken_)) return nullptr;

  Tracked& tracked = pods_[uid];
  tracked = {.pod = tracked.pod, .consumed = tracked.consumed, .seen = now, .counted = now};
  if (!taken_) return &tracked;
  const std::optional<Instant> began = life.began || !cgroup.pod ? life.began : cgroup.pod->started;
  tracked.seen = std::clamp(began.value_or(now), *taken_, now);
  tracked.began = tracked.seen;
  tracked.counted = *taken_;
  tracked.counter.Advance(Duration(), *taken_, {});
  return &tracked;
}

Duration NodeMeter::CountCpu(Tracked& tracked, const PodLife& life, const MeterPass& pass) {
  const bool may_wait = !life.ended && pass.taken - tracked.counted < kLongestPending;
  const bool waits_for_name =
      !tracked.pod && may_wait && pass.taken - tracked.found < kLongestPending && tracked.counter.trusted();
  Duration spent{};
  if (life.cpu_time && !waits_for_name && life.read >= tracked.counted) {
    // Reports have whole milliseconds. Rounding the counter, and not each increase, keeps their sum exact.
    const Duration value = std::chrono::floor<std::chrono::milliseconds>(*life.cpu_time);
    spent = tracked.counter.Advance(value, pass.taken, pass.cpus);
    if (tracked.counter.trusted() == value) tracked.counted = pass.taken;
  }
  if (may_wait && tracked.counted != pass.taken) is_surplus_settled_ = false;
  return spent;
}

void NodeMeter::AddToBatch(const Binding& binding, const Totals& consumed) {
  if (consumed == Totals()) return;
  if (open_.consumed.size() >= Batch::kMostBindings && !open_.consumed.contains(binding)) return;
  open_.consumed[binding] += consumed;
  surplus_ -= Duration(consumed.cpu.nanos());
}

void NodeMeter::Count(Tracked& tracked, const MeteredCgroup& cgroup, const MeterPass& pass) {
  const PodLife& life = cgroup.life;
  if (cgroup.pod) tracked.pod = cgroup.pod;
  if (life.inode != 0) tracked.inode = life.inode;
  tracked.has_ended = life.ended.has_value();
  tracked.present = pass.taken;
  if (tracked.found == Instant()) tracked.found = pass.taken;
  const bool was_counted_last_pass = tracked.counted == taken_ && tracked.counter.trusted();
  const Duration spent = CountCpu(tracked, life, pass);
  if (!tracked.pod) return;

  const Instant until = std::clamp(life.ended.value_or(pass.taken), tracked.seen, pass.taken);
  const Duration lived = until - std::exchange(tracked.seen, until);
  Totals consumed = HeldBy(*tracked.pod, lived);
  consumed.cpu = InSeconds(spent);
  const std::optional<Quantity> memory = cgroup.reading.use.memory();
  if (!life.ended)
    tracked.working_set = memory ? std::optional(memory->nanos() / Quantity::kNanosPerUnit) : std::nullopt;
  // One reading of memory stands for the time since the last pass, but not for a longer silence.
  const bool is_recent = lived <= 3 * settings_.usage_interval;
  const Duration measured = !tracked.working_set ? Duration() : is_recent ? lived : settings_.usage_interval;
  consumed.memory = HeldFor(Quantity::Bytes(tracked.working_set.value_or(0)), measured);
  consumed.memory_gap = InSeconds(lived - measured);
  AddToBatch(*tracked.pod->binding, consumed);

  PodReading& reading = tracked.reading;
  tracked.consumed += {consumed.cpu, consumed.memory};
  reading = cgroup.reading;
  reading.uid = tracked.pod->uid;
  reading.binding = tracked.pod->binding;
  const std::optional<Instant> began = tracked.began ? tracked.began : tracked.pod->started;
  reading.is_young = began && pass.taken - *began < kYoungFor;
  reading.has_ended = tracked.has_ended;
  // A cgroup that was created or removed in the window has no pair of samples.
  if (!reading.use.cpu() && was_counted_last_pass && tracked.counted == pass.taken)
    reading.use = {CpuRate(spent, pass.taken - taken_.value()), memory};
}

bool NodeMeter::Observe(const MeterPass& pass) {
  if (pass.taken <= taken_) return false;
  if (!taken_) open_.from = PositionAt(pass.taken);
  open_.to = PositionAt(pass.taken);
  is_surplus_settled_ = true;
  std::erase_if(pods_, [&pass](const auto& entry) {
    const Tracked& tracked = entry.second;
    const bool is_forgotten = tracked.has_ended || pass.taken - tracked.present > kLongestPending;
    return is_forgotten && !pass.cgroups.contains(entry.first);
  });
  for (auto& [uid, tracked] : pods_) tracked.reading = {};
  for (const auto& [uid, cgroup] : pass.cgroups) {
    if (Tracked* tracked = Track(uid, cgroup, pass.taken)) Count(*tracked, cgroup, pass);
  }
  if (pass.node_counter) {
    surplus_ +=
        node_counter_.Advance(std::chrono::floor<std::chrono::milliseconds>(*pass.node_counter), pass.taken, pass.cpus);
    surplus_ = std::max(surplus_, -kLargestLeadPerCpu * static_cast<int>(pass.cpus.value_or(1)));
  }
  if (!node_counter_.trusted()) surplus_ = {};
  taken_ = pass.taken;
  return true;
}

NodeReport NodeMeter::Readings() const {
  std::vector<const Tracked*> named;
  for (const auto& [uid, tracked] : pods_) {
    if (tracked.reading.binding) named.push_back(&tracked);
  }
  std::ranges::sort(named, {}, [](const Tracked* tracked) { return tracked->reading.uid; });
  NodeReport report;
  for (const Tracked* tracked : named) {
    report.pods.push_back(tracked->reading);
    report.consumed.push_back(tracked->consumed);
  }
  return report;
}

void NodeMeter::Acknowledge(MeterTime counted_until) {
  std::erase_if(sealed_, [counted_until](const Batch& batch) { return batch.to <= counted_until; });
  if (!taken_ || counted_until <= open_.to) return;
  // An earlier agent's clock was ahead of ours, and its state is lost. Jump ahead, or nothing would count until we
  // caught up.
  origin_ += counted_until - open_.to;
  open_ = {counted_until, counted_until};
}

MeterState NodeMeter::Seal() {
  if (is_surplus_settled_ && surplus_ > Duration()) open_.unattributed += InSeconds(std::exchange(surplus_, {}));
  if (sealed_.size() < kMostSealedBatches && !open_.empty() && open_.to > open_.from) {
    const MeterTime now = open_.to;
    sealed_.push_back(std::exchange(open_, {now, now}));
  }
  MeterState state{settings_.boot, taken_.value_or(Instant()), {}, node_counter_.trusted(), surplus_, sealed_, open_};
  for (const auto& [uid, tracked] : pods_) {
    if (state.taken - tracked.present <= 3 * settings_.usage_interval)
      state.counters.emplace(uid, tracked.counter.trusted());
  }
  return state;
}

}  // namespace nodeledger
