#include "reporters/report/trends.h"

#include <fmt/format.h>

namespace nodeledger::report {

void Trends::Add(const history::Period& period, const history::Sums& sums) {
  using history::Level;
  constexpr Quantity kMillicore = Quantity::Millis(1);
  constexpr Quantity kMebibyte = Quantity::Bytes(1ULL << 20U);
  for (const auto& row : sums.records) {
    const history::Record& record = row.second;
    // A mean would be too low by the time that was not measured.
    const bool is_known = sums.covered.count() > 0 && record.IsWellMeasured();
    const auto mean = [&](Quantity total, Quantity step) {
      return is_known ? fmt::format("{}", total.StepsOf(step * sums.covered.count())) : "-";
    };
    const auto peak = [&record](Level level, Quantity step) {
      const std::optional<Quantity> amount = record.levels.Of(level);
      return amount ? fmt::format("{}", amount->StepsOf(step)) : "-";
    };
    const Totals& totals = record.totals;
    std::string& points = points_[row.first.id];
    points += fmt::format("{}{} {} {} {} {} {} {}", points.empty() ? "" : ";", periods_.size(),
                          mean(totals.cpu, kMillicore), peak(Level::kPeakCpu, kMillicore),
                          mean(totals.requested_cpu, kMillicore), mean(totals.memory, kMebibyte),
                          peak(Level::kPeakMemory, kMebibyte), mean(totals.requested_memory, kMebibyte));
  }
  periods_.push_back(period);
}

std::string_view Trends::PointsOf(const std::string& id) const {
  const auto points = points_.find(id);
  return points == points_.end() ? std::string_view() : points->second;
}

}  // namespace nodeledger::report
