#include "accounting/enforcement/enforcer.h"

#include <algorithm>
#include <utility>

#include "accounting/enforcement/sparing.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;

constexpr Duration kRestAfterContention = 10min;
constexpr Duration kRestAfterFailure = std::chrono::seconds(5);

std::optional<Quantity> DeclaredLimit(const PodEntry& entry) {
  const Quantity limit = entry.effective->limits.OrZero(kCpu);
  return limit.IsZero() ? std::nullopt : std::optional(limit);
}

}  // namespace

void Enforcer::FindMembers(const Budget& budget, const Ledger& ledger) {
  for (const PodEntry& entry : ledger.pods) {
    if (entry.pod == nullptr || entry.measured.sample == nullptr || HasEnded(entry.pod->phase)) continue;
    if (!std::ranges::binary_search(budget.pods, entry.pod->uid, {}, &PodBudget::uid) ||
        !WhySpared(entry, rules_).empty())
      continue;
    Tracked& pod = pods_[entry.pod->uid];
    pod.name = entry.pod->name;
    pod.path = entry.measured.sample->path;
    pod.member = &entry;
  }
}

void Enforcer::NoteFailure(const std::string& uid, const std::string& problem, Instant now) {
  Tracked& pod = pods_.at(uid);
  pod.guard.NoteFailure();
  pod.left_until = now + kRestAfterFailure;
  pod.state = {.spared = problem, .is_left_alone = true};
  pod.announced_dry_run.reset();
}

std::optional<LocalDemand> Enforcer::Measure(const std::string& uid, Tracked& pod, const Read& read, Quantity node_cpus,
                                             Instant now) {
  if (now >= pod.left_until) pod.state = {};
  const Result<std::optional<CpuState>> reading = Attempt([&] { return read(pod.path); });
  const std::optional<CpuState> earlier = std::exchange(pod.reading, reading ? *reading : std::nullopt);
  if (!reading) NoteFailure(uid, reading.error(), now);
  if (reading && !pod.reading) pod.guard = {};
  if (!pod.reading) return std::nullopt;

  pod.guard.Observe(*pod.reading, pod.member == nullptr ? std::nullopt : DeclaredLimit(*pod.member), now);
  if (pod.guard.IsContended()) {
    pod.guard.ForgetOverwrites();
    pod.left_until = now + kRestAfterContention;
    pod.state = {.spared = "another program keeps writing its cpu.max", .is_left_alone = true};
  }
  if (pod.member == nullptr || now < pod.left_until) return std::nullopt;

  const CgroupWindow window(earlier ? &earlier->sample : nullptr, pod.reading->sample);
  const Quantity use = window.Measure().cpu.value_or(pod.member->measured.use.cpu.value_or(Quantity()));
  const Quantity most = std::min(node_cpus, pod.guard.Original(*pod.reading).Cpus().value_or(node_cpus));
  const std::optional<Quantity> cap = pod.guard.saved() ? pod.reading->max.Cpus() : std::nullopt;
  pod.state.demand = pod.estimator.Next(use, window.Throttled().value_or(0), cap, most);
  return LocalDemand{pod.member->effective->requests.OrZero(kCpu), *pod.state.demand, most};
}

void Enforcer::Apply(const std::string& uid, Tracked& pod, const std::optional<Cap>& cap, bool is_dry_run, Step& step) {
  pod.state.cap = cap;
  pod.state.is_dry_run = cap && is_dry_run;
  if (pod.reading) {
    const bool caps = cap && !is_dry_run;
    const Quantity floor = caps ? pod.member->effective->requests.OrZero(kCpu) : Quantity();
    const std::optional<CpuMax> value =
        pod.guard.ValueToWrite(caps ? std::optional(cap->cpu) : std::nullopt, floor, *pod.reading);
    if (value) step.writes.push_back({uid, pod.path, *value, *value == pod.guard.Original(*pod.reading)});
    if (caps) pod.state.cap->cpu = value.value_or(pod.reading->max).Cpus().value_or(cap->cpu);
  }
  if (cap && pod.announced_dry_run != is_dry_run) {
    pod.announced_dry_run = is_dry_run;
    step.changes.push_back({pod.name, uid, pod.state.cap, is_dry_run});
  } else if (!pod.state.demand && pod.announced_dry_run) {
    if (pod.reading) step.changes.push_back({pod.name, uid, std::nullopt, *pod.announced_dry_run});
    pod.announced_dry_run.reset();
  }
}

Enforcer::Step Enforcer::Tick(const Budget& budget, const Ledger* ledger, const Read& read, Instant now) {
  for (auto& [uid, pod] : pods_) pod.member = nullptr;
  Quantity node_cpus;
  if (ledger != nullptr && ledger->snapshot().topology) {
    FindMembers(budget, *ledger);
    node_cpus = Quantity::Count(ledger->snapshot().topology->online.size());
  }
  std::map<std::string, LocalDemand> demands;
  for (auto& [uid, pod] : pods_) {
    if (const auto demand = Measure(uid, pod, read, node_cpus, now)) demands.emplace(uid, *demand);
  }

  const std::map<std::string, Cap> caps = DivideBudget(budget, demands);
  Step step;
  for (auto& [uid, pod] : pods_) {
    Apply(uid, pod, caps.contains(uid) ? std::optional(caps.at(uid)) : std::nullopt, is_dry_run_ || budget.is_dry_run,
          step);
  }
  std::erase_if(pods_, [now](const auto& entry) {
    const Tracked& pod = entry.second;
    return pod.member == nullptr && !pod.guard.saved() && now >= pod.left_until;
  });
  return step;
}

std::map<std::string, SavedCap> Enforcer::Saved() const {
  std::map<std::string, SavedCap> saved;
  for (const auto& [uid, pod] : pods_) {
    if (pod.guard.saved()) saved.emplace(uid, *pod.guard.saved());
  }
  return saved;
}

std::map<std::string, PodEnforcement> Enforcer::States() const {
  std::map<std::string, PodEnforcement> states;
  for (const auto& [uid, pod] : pods_) states.emplace(uid, pod.state);
  return states;
}

}  // namespace nodeledger
