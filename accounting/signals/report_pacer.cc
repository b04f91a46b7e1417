#include "accounting/signals/report_pacer.h"

#include <algorithm>

#include "accounting/signals/change.h"

namespace nodeledger {
namespace {

constexpr int kThrottlingPoints = 20;

Change EnforcementChange(const PodReading& before, const PodReading& after) {
  const PodEnforcement was = before.enforcement ? *before.enforcement : PodEnforcement();
  const PodEnforcement is = after.enforcement ? *after.enforcement : PodEnforcement();
  if (was.spared != is.spared) return Change::kLarge;
  const Change of_demand = CpuChange(was.demand ? was.demand : before.use.cpu, is.demand ? is.demand : after.use.cpu);
  return std::max(of_demand, was.cap.has_value() == is.cap.has_value() ? Change::kNoise : Change::kSmall);
}

Change ChangeOf(const PodReading* before, const PodReading& after) {
  // An ended pod needs no early report, because the aggregator learns of it from the API server.
  if (!after.use.cpu && !after.use.memory) return Change::kNoise;
  if (before == nullptr) return Change::kLarge;
  const int throttling = std::abs(before->throttled_percent.value_or(0) - after.throttled_percent.value_or(0));
  return std::max({ChangeOf(before->use, after.use), EnforcementChange(*before, after),
                   throttling > kThrottlingPoints ? Change::kSmall : Change::kNoise});
}

}  // namespace

ReportPacer::ReportPacer(Duration interval, unsigned seed) : interval_(interval), allowance_(interval), random_(seed) {}

bool ReportPacer::IsDue(const NodeReport& report, Instant now) const {
  if (now >= heartbeat_at_) return true;
  Change change = report.enforcement == written_.enforcement ? Change::kNoise : Change::kLarge;
  for (const PodReading& pod : report.pods) change = std::max(change, ChangeOf(written_.Find(pod.uid), pod));
  return allowance_.Permits(now, change);
}

void ReportPacer::NoteWritten(NodeReport report, Instant now) {
  written_ = std::move(report);
  allowance_.Spend(now);
  heartbeat_at_ =
      now + longest_gap() - Duration(std::uniform_int_distribution<Duration::rep>(0, interval_.count() / 3)(random_));
}

}  // namespace nodeledger
