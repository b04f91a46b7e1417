#include "agent/commands/commands.h"
#include "agent/commands/output.h"
#include "agent/commands/stored_history.h"
#include "reporters/history/statement_view.h"
#include "support/text.h"

namespace nodeledger {
namespace {

using history::Period;

history::Span SpanOf(const StatementRequest& request, history::Day today) {
  const auto days_of = [](const std::string& text) { return Period::Parse(text).value().Days(); };
  history::Span span = request.month.empty() ? Period::MonthOf(today).Days() : days_of(request.month);
  if (!request.since.empty())
    span = {days_of(request.since).first,
            (request.until.empty() ? Period::OfDay(today).Days() : days_of(request.until)).end};
  if (span.first > today) throw std::runtime_error(Period::OfDay(span.first).ToString() + " has not begun yet, in UTC");
  if (span.end <= span.first) throw std::runtime_error("--until is before --since");
  return span;
}

}  // namespace

ExitCode RunStatement(const Options& options) {
  Observer observer(options);
  observer.RequireSubject();
  StoredHistory stored(observer.objects(), options.ns);
  const history::Span span = SpanOf(options.statement, stored.today());
  stored.Load(span);
  const history::Archive::Selection selection = stored.Select(span);
  if (selection.parts.empty()) {
    throw std::runtime_error("there is no history for " + history::DescribeSpan(span) +
                             "; the aggregator keeps it from its first start, for " +
                             std::to_string(history::kMonthsKept) + " months");
  }
  const history::Sums sums = stored.AddUp(span, selection);
  if (const std::chrono::seconds lacking = sums.until - span.first - sums.covered; lacking > std::chrono::minutes(10))
    Warn("the history lacks " + FormatAge(lacking) + " of that time");
  using By = history::Statement::By;
  const history::Statement statement =
      MakeStatement(sums, options.statement.by == "quota" ? By::kQuota : By::kNamespace);
  if (statement.lines.empty())
    Warn("no pod ran" + (options.ns.empty() ? "" : " in the namespace " + options.ns) + " in that time");
  if (options.output == "csv") {
    Print(StatementCsv(statement));
  } else {
    Print(IsStructured(options) ? Structured(options, "statement", StatementJson(statement))
                                : RenderStatement(statement, StyleFor(options)));
  }
  return stored.has_gap() ? kExitFailure : kExitSuccess;
}

}  // namespace nodeledger
