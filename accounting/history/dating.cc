#include "accounting/history/dating.h"

#include <algorithm>

#include "accounting/values/apportion.h"

namespace nodeledger::history {

Interval PlaceInTime(const Batch& batch, const NodeUsage& report, WallTime now) {
  const Moment stored = std::min(report.stamped.value_or(now), now);
  const Moment to = stored - std::max(report.metered_until - batch.to, MeterTime());
  return {to - std::max(batch.to - batch.from, MeterTime(1)), to};
}

Interval WindowOf(Day day, const Span& open) {
  const Day next = day + std::chrono::days(1);
  return {day == open.first ? Moment::min() : Moment(day), next == open.end ? Moment::max() : Moment(next)};
}

Totals ShareOf(const Totals& totals, const Interval& batch, const Interval& window) {
  if (window.from <= batch.from && batch.to <= window.to) return totals;
  const auto share = [&](Quantity amount, Quantity step) {
    const auto until = [&](Moment moment) {
      return Proportion(amount.nanos() / step.nanos(), (std::clamp(moment, batch.from, batch.to) - batch.from).count(),
                        (batch.to - batch.from).count());
    };
    return step * (until(window.to) - until(window.from));
  };
  Totals part;
  for (const TotalsField& field : kTotalsFields) part.*field.figure = share(totals.*field.figure, field.step);
  for (const auto& [name, amount] : totals.devices) {
    if (const Quantity own = share(amount, kDeviceStep); !own.IsZero()) part.devices[name] = own;
  }
  return part;
}

void Closing::Note(bool has_stale_nodes, Duration settling, Instant now) {
  if (!began_ || has_stale_nodes) last_stale_ = now;
  began_ = began_.value_or(now);
  has_settled_ = now - *began_ >= settling;
  is_calm_ = now - last_stale_ >= settling;
}

std::optional<Day> Closing::ClosesBefore(WallTime now) const {
  if (!has_settled_) return std::nullopt;
  return DayOf(now - std::chrono::hours(is_calm_ ? 1 : 24));
}

}  // namespace nodeledger::history
