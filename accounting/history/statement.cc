#include "accounting/history/statement.h"

#include <algorithm>

#include "accounting/totals/book.h"

namespace nodeledger::history {
namespace {

using LineKind = StatementLine::Kind;

std::optional<LineKind> KindOfRow(const std::string& id) {
  if (id == kUnattributed) return LineKind::kUnattributed;
  if (id.starts_with(kRuntimeClassPrefix)) return std::nullopt;
  if (id.starts_with(kNoQuotaPrefix)) return LineKind::kNoQuota;
  return id.starts_with("Namespace/") ? LineKind::kNamespace : LineKind::kQuota;
}

double ShareOrAll(Quantity part, Quantity whole) {
  return whole.IsZero() ? 1 : std::min(1.0, static_cast<double>(part.nanos()) / static_cast<double>(whole.nanos()));
}

}  // namespace

Statement MakeStatement(const Sums& sums, Statement::By by) {
  Statement statement{sums.span, sums.until, sums.is_final, by, {}, {LineKind::kTotal}};
  const double covered = ShareOrAll(Quantity::Units(sums.covered.count()),
                                    Quantity::Units(std::max<std::int64_t>((sums.until - sums.span.first).count(), 0)));
  std::optional<StatementLine> unattributed;
  Quantity run_time;
  for (const auto& [key, record] : sums.records) {
    const std::optional<LineKind> kind = KindOfRow(key.id);
    if (!kind || (record.totals == Totals() && record.RunTime().IsZero())) continue;
    const StatementLine line{*kind, key, record, covered * ShareOrAll(record.MeasuredTime(), record.RunTime())};
    if (kind == LineKind::kNamespace || kind == LineKind::kUnattributed) {
      statement.total.record.totals += record.totals;
      AddUnlessOutOfRange(run_time, record.RunTime());
    }
    if (kind == LineKind::kUnattributed) {
      unattributed = line;
    } else if ((kind == LineKind::kNamespace) == (by == Statement::By::kNamespace)) {
      statement.lines.push_back(line);
    }
  }
  if (unattributed) statement.lines.push_back(*unattributed);
  statement.total.measured = covered * ShareOrAll(statement.total.record.MeasuredTime(), run_time);
  return statement;
}

bool KeepLife(Records& records, const std::string& ns, const std::string& life) {
  std::erase_if(records, [&ns](const auto& row) { return row.first.ns != ns; });
  return std::erase_if(records, [&life](const auto& row) { return row.first.life != life; }) != 0;
}

}  // namespace nodeledger::history
