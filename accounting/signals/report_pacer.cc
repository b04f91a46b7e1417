#include "accounting/signals/report_pacer.h"

#include <algorithm>
#include <utility>

#include "accounting/signals/change.h"

namespace nodeledger {
namespace {

constexpr int kThrottlingPoints = 20;
constexpr Quantity kLeastCpuSurge = Quantity::Millis(25);
constexpr Quantity kLeastMemorySurge = Quantity::Bytes(32ULL << 20U);

Change EnforcementChange(const PodReading& before, const PodReading& after) {
  const PodEnforcement was = before.enforcement ? *before.enforcement : PodEnforcement();
  const PodEnforcement is = after.enforcement ? *after.enforcement : PodEnforcement();
  if (was.spared != is.spared) return Change::kLarge;
  const Change of_demand =
      CpuChange(was.demand ? was.demand : before.use.cpu(), is.demand ? is.demand : after.use.cpu());
  return std::max(of_demand, was.cap.has_value() == is.cap.has_value() ? Change::kNoise : Change::kSmall);
}

Change ChangeOf(const PodReading* before, const PodReading& after) {
  // The aggregator learns from the API server that an old pod has ended.
  if ((!after.use.cpu() && !after.use.memory()) || (after.has_ended && !after.is_young)) return Change::kNoise;
  if (before == nullptr) return Change::kLarge;
  const int throttling = std::abs(before->throttled_percent.value_or(0) - after.throttled_percent.value_or(0));
  return std::max({ChangeOf(*before->use, *after.use), EnforcementChange(*before, after),
                   throttling > kThrottlingPoints ? Change::kSmall : Change::kNoise});
}

Change ChangeOf(const NodeReport& before, const NodeReport& after) {
  Change change = Change::kNoise;
  for (const PodReading& pod : after.pods) change = std::max(change, ChangeOf(before.Find(pod.uid), pod));
  for (const PodReading& pod : before.pods) {
    if (pod.OutlivesPod() && after.Find(pod.uid) == nullptr) change = std::max(change, ChangeOf(*pod.use, Use::Zero()));
  }
  return change;
}

struct Appetite {
  Quantity cpu;
  Quantity memory;

  void Add(const PodReading& pod) {
    cpu += std::max(pod.use.cpu(), pod.enforcement ? pod.enforcement->demand : std::nullopt).value_or(Quantity());
    memory += pod.use.memory().value_or(Quantity());
  }
  [[nodiscard]] bool IsFarAbove(const Appetite& other) const {
    const auto is_above = [](Quantity a, Quantity b, Quantity least) { return a * 2 > b * 3 && a - b > least; };
    return is_above(cpu, other.cpu, kLeastCpuSurge) || is_above(memory, other.memory, kLeastMemorySurge);
  }
};

// Compares by binding, so that short pods which replace each other are no news.
std::map<Binding, bool> SurgesOf(const NodeReport& before, const NodeReport& after) {
  std::map<Binding, std::pair<Appetite, Appetite>> appetites;
  for (const PodReading& pod : before.pods) {
    const PodReading* now = after.Find(pod.uid);
    if (pod.binding && (pod.OutlivesPod() || (now != nullptr && !now->has_ended)))
      appetites[*pod.binding].first.Add(pod);
  }
  for (const PodReading& pod : after.pods) {
    if (pod.binding && (pod.is_young || !pod.has_ended)) appetites[*pod.binding].second.Add(pod);
  }
  std::map<Binding, bool> surges;
  for (const auto& [binding, pair] : appetites) {
    const auto& [was, is] = pair;
    if (is.IsFarAbove(was) || was.IsFarAbove(is)) surges.emplace(binding, is.IsFarAbove(was));
  }
  return surges;
}

}  // namespace

bool ReportPacer::IsDue(const NodeReport& report, Instant now) {
  if (now >= heartbeat_at_) return true;
  if (report.enforcement != written_.enforcement) return allowance_.Permits(now, Change::kLarge, pace_.routine);
  if (!pace_.IsStretched()) return allowance_.Permits(now, ChangeOf(written_, report), pace_.routine);

  if (now - written_at_ >= pace_.routine && ChangeOf(written_, report) != Change::kNoise) return true;
  const std::map<Binding, bool> earlier = std::exchange(surging_, SurgesOf(written_, report));
  const auto has_lasted = [&earlier](const auto& surge) {
    const auto before = earlier.find(surge.first);
    return before != earlier.end() && before->second == surge.second;
  };
  return std::ranges::any_of(surging_, has_lasted) && allowance_.Permits(now, Change::kLarge, pace_.routine);
}

void ReportPacer::NoteWritten(NodeReport report, Instant now) {
  // Routine writes cost little, or a large cluster's nodes would never save up for a surge.
  const bool is_routine = now >= heartbeat_at_ || now - written_at_ >= pace_.routine;
  allowance_.Spend(now, is_routine ? pace_.interval : pace_.routine);
  written_ = std::move(report);
  written_at_ = now;
  surging_.clear();
  // Nodes that slow down together, or restart together, must not go on to report together.
  const bool has_just_slowed = !std::exchange(was_stretched_, pace_.IsStretched()) && pace_.IsStretched();
  const Duration spread = has_just_slowed ? longest_gap() - pace_.interval : pace_.interval / 3;
  const Duration jitter(std::uniform_int_distribution<Duration::rep>(0, spread.count())(random_));
  heartbeat_at_ = now + longest_gap() - jitter;
}

}  // namespace nodeledger
