#include <unistd.h>

#include "agent/commands/commands.h"
#include "agent/commands/findings.h"
#include "agent/commands/output.h"
#include "agent/commands/present_state.h"
#include "agent/commands/published.h"
#include "reporters/report/page.h"
#include "support/output_file.h"
#include "support/text.h"

namespace nodeledger {
namespace {

using history::Period;

void AddTrend(const StoredHistory& stored, const Period& period, const history::Archive::Selection& selection,
              report::Trends& trends) {
  if (selection.parts.empty()) return;
  history::Sums sums = stored.AddUp(period.Days(), selection);
  std::erase_if(sums.records, [&stored](const auto& row) { return !stored.IsCurrent(row.first); });
  trends.Add(period, sums);
}

void AddHistory(Observer& observer, PresentState& present, const ClusterNodes& cluster, report::Content& content) {
  StoredHistory stored(observer.objects(), observer.options().ns);
  const Period this_month = Period::MonthOf(stored.today());
  const history::Day first =
      std::chrono::year_month_day(this_month.first()) - std::chrono::months(history::kMonthsKept);
  stored.Load({first, this_month.Days().end});
  for (history::Day day = first; day <= stored.today(); day = Period::MonthOf(day).Days().end)
    AddTrend(stored, Period::MonthOf(day), stored.Select(Period::MonthOf(day).Days()), content.trends);
  const history::Span days = DaysOfAdvice(stored.today());
  for (history::Day day = days.first; day < days.end; day += std::chrono::days(1))
    AddTrend(stored, Period::OfDay(day), stored.SelectDays(Period::OfDay(day).Days()), content.trends);
  if (const history::Archive::Selection month = stored.Select(this_month.Days()); !month.parts.empty())
    content.statement = MakeStatement(stored.AddUp(this_month.Days(), month), history::Statement::By::kNamespace);
  for (const Finding& finding : stored.damage()) content.findings[finding];
  if (stored.has_gap()) content.notes.emplace_back("a part of the history is damaged, and is left out");
  content.advised = Attempt([&] { return present.Advise(cluster, stored); });
}

}  // namespace

ExitCode RunReport(const Options& options) {
  const std::string file = options.argument.empty() ? "-" : options.argument;
  if (IsStandardOutput(file) && isatty(STDOUT_FILENO) == 1)
    throw std::runtime_error("standard output is a terminal; name a file, as in nodeledger report cluster.html");
  Observer observer(options);
  const ClusterNodes cluster = ReadChosenNodes(observer, true);
  PresentState present(observer);
  report::Content content{.ns = options.ns, .nodes = &cluster.nodes, .least_history = options.least_history};
  content.findings = GatherFindings(observer, cluster, present.ledger(), options.ns);
  content.time = observer.objects().Now();
  content.quotas = PublishedQuotas(observer, options.ns);
  if (content.quotas.empty()) content.quotas = LinesOf(present.ledger());
  if (const Status read = Attempt([&] { AddHistory(observer, present, cluster, content); }); !read)
    content.advised = read.failure();
  if (!content.advised) Warn("there is no advice: " + content.advised.error());
  // A warning can name any object, so a team's page says only that there were some.
  const std::set<std::string>& warnings = WarningsSoFar();
  if (options.ns.empty()) content.notes.insert(content.notes.end(), warnings.begin(), warnings.end());
  if (!options.ns.empty() && !warnings.empty())
    content.notes.emplace_back("the command that wrote this page printed warnings, so some parts may be incomplete");
  WriteOutputText(file, report::RenderPage(std::move(content)));
  if (!IsStandardOutput(file)) Print(Printable("wrote " + file) + '\n');
  return kExitSuccess;
}

}  // namespace nodeledger
