#include "accounting/usage/cpu_split.h"

#include <algorithm>

#include "accounting/values/apportion.h"

namespace nodeledger {
namespace {

// A pod and its containers are read microseconds apart, so their rates differ by a little.
constexpr Quantity kNoise = Quantity::Millis(1);
constexpr int kNoiseDivisor = 50;

// If a pod's CPU use predicts at least this many ticks, getting under half of them is almost never chance.
constexpr Int128 kEnoughTicks = 30;

template <typename Weight>
void Distribute(Quantity amount, const std::map<int, Weight>& weight_by_zone, CpuByZone& into) {
  std::vector<Int128> weights;
  weights.reserve(weight_by_zone.size());
  for (const auto& [zone, weight] : weight_by_zone) weights.push_back(weight);
  const std::vector<Quantity> parts = Apportion(amount, Quantity::Nanos(1), weights);
  auto part = parts.begin();
  for (const auto& [zone, weight] : weight_by_zone) into[zone] += *part++;
}

// Empty on cgroup v2, or if a counter fell.
std::optional<CpuSplit> SplitByCounters(const PodWindow& pod, const CpuSet& exclusive_cpus, const Topology& topology) {
  CpuSplit split;
  for (const CgroupWindow& part : pod.parts) {
    const std::vector<Duration>& before = part.earlier()->cpu_time_by_cpu;
    const std::vector<Duration>& after = part.later().cpu_time_by_cpu;
    if (after.empty() || before.size() != after.size()) return std::nullopt;
    const Duration window = part.later().taken - part.earlier()->taken;
    for (const NumaNode& node : topology.nodes) {
      for (const int cpu : node.cpus) {
        if (cpu >= std::ssize(after)) continue;
        const Duration spent = after[cpu] - before[cpu];
        if (spent < Duration()) return std::nullopt;
        (exclusive_cpus.Contains(cpu) ? split.exclusive : split.shared)[node.id] += CpuRate(spent, window);
      }
    }
  }
  return split;
}

// The CPUs that the cgroup's cpuset allowed at the start or the end of the window.
CpuSet AllowedCpus(const CgroupWindow& cgroup, const Topology& topology) {
  const CpuSet now = cgroup.later().cpus.value_or(topology.online);
  return cgroup.earlier() == nullptr ? now : now | cgroup.earlier()->cpus.value_or(topology.online);
}

Result<CpuSplit> SplitByTicks(CpuSplit split, Quantity shared, Duration window, const Result<ZoneTicks>& ticks) {
  if (!ticks) return ticks.failure();
  Int128 caught = 0;
  for (const auto& [zone, count] : *ticks) caught += count;
  const Int128 earned =
      shared.nanos() * window.count() / Quantity::kNanosPerUnit * kSamplerHertz / Quantity::kNanosPerUnit;
  if (earned >= kEnoughTicks && 2 * caught < earned) return Failure{"it ran mostly on CPUs that are not sampled"};
  if (caught == 0) split.unplaced = shared;
  Distribute(shared, *ticks, split.shared);
  return split;
}

}  // namespace

Result<CpuSplit> SplitCpuUse(const PodWindow& pod, const CpuSet& exclusive_cpus, const Topology& topology,
                             const Result<ZoneTicks>& ticks) {
  const std::optional<Quantity> total = pod.Measure().cpu;
  if (!total) return Failure{"its CPU rate is unknown"};
  if (auto split = SplitByCounters(pod, exclusive_cpus, topology)) return *std::move(split);

  std::map<int, Int128> pinned;  // nanocores
  Quantity in_pinned;
  Quantity in_others;
  CpuSet others_cpus;
  for (const auto& [id, child] : pod.children) {
    const Quantity rate = child.Measure().cpu.value_or(Quantity());
    const CpuSet allowed = AllowedCpus(child, topology);
    const bool is_pinned = !allowed.empty() && exclusive_cpus.Includes(allowed);
    if (is_pinned && child.earlier() == nullptr) return Failure{"a pinned container started during the window"};
    if (rate.IsZero()) continue;
    if (!is_pinned) {
      in_others += rate;
      others_cpus |= allowed;
      continue;
    }
    const ZoneSet zones = topology.ZonesOf(allowed);
    if (zones.size() != 1) return Failure{"its exclusive CPUs span zones, and those are never sampled"};
    pinned[*zones.begin()] += rate.nanos();
    in_pinned += rate;
  }
  // Use that no child explains ran directly in the pod's cgroups, or in a container that came or went.
  const Quantity noise = std::max(kNoise, Quantity::Nanos(total->nanos() / kNoiseDivisor));
  if (*total > in_pinned + in_others + noise || (pinned.empty() && others_cpus.empty())) {
    for (const CgroupWindow& part : pod.parts) others_cpus |= AllowedCpus(part, topology);
  }

  CpuSplit split;
  const bool all_pinned = others_cpus.empty() || (!pinned.empty() && *total <= in_pinned + kNoise);
  const Quantity shared = all_pinned ? Quantity() : Remainder(*total, in_pinned);
  Distribute(*total - shared, pinned, split.exclusive);
  if (shared.IsZero()) return split;
  if (const ZoneSet zones = topology.ZonesOf(others_cpus); zones.size() == 1) {
    (exclusive_cpus.Includes(others_cpus) ? split.exclusive : split.shared)[*zones.begin()] += shared;
    return split;
  }
  const CgroupWindow& own = pod.parts.front();
  return SplitByTicks(std::move(split), shared, own.later().taken - own.earlier()->taken, ticks);
}

Result<ZoneTicks> TicksBetween(const CgroupPass* earlier, const CgroupPass& later, const std::string& uid) {
  if (!later.ticks) return later.ticks.failure();
  if (earlier == nullptr || !earlier->ticks || !earlier->ticks->contains(uid) || !later.ticks->contains(uid)) {
    return Failure{"the sampler has not followed it for a whole window yet"};
  }
  ZoneTicks rise = later.ticks->at(uid);
  for (const auto& [zone, count] : earlier->ticks->at(uid)) {
    if (rise[zone] < count) return Failure{"the sampler was restarted"};
    rise[zone] -= count;
  }
  return rise;
}

}  // namespace nodeledger
