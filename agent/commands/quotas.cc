#include "agent/commands/commands.h"
#include "agent/commands/output.h"
#include "agent/commands/published.h"
#include "quotas/resource_quota/system.h"

namespace nodeledger {
namespace {

QuotaLines FindQuotas(Observer& observer) {
  QuotaLines lines = PublishedQuotas(observer, observer.options().ns);
  if (!lines.empty()) return lines;
  const std::string ns = observer.NamespaceToList(resource_quota::kKinds.front());
  if (ns != observer.options().ns) lines = PublishedQuotas(observer, ns);
  if (!lines.empty()) return lines;

  const Ledger ledger =
      observer.BuildLedger(observer.Observe({.host = observer.is_on_node(), .quotas_of = PodsOfNamespace(ns)}));
  if (const Status quotas = ledger.StatusOfSource("quotas"); !quotas && ledger.quotas.entries.empty())
    throw std::runtime_error(quotas.error());
  WarnOfFailed(ledger, {"quotas"});
  for (const Finding& finding : ledger.findings) {
    if (finding.code != "invalid-object") continue;
    Warn(finding.subject + (ledger.quotas.IndexOf(finding.subject) ? ": " : " is left out: ") + finding.message);
  }
  lines = LinesOf(ledger);
  KeepNamespace(lines, ns);
  return lines;
}

}  // namespace

ExitCode RunQuotas(const Options& options) {
  Observer observer(options);
  Show(observer, [&] {
    const QuotaLines lines = FindQuotas(observer);
    if (lines.empty()) Warn("no quotas found");
    return IsStructured(options) ? Structured(options, "quotas", QuotaLinesJson(lines))
                                 : DrawQuotas(lines, StyleFor(options));
  });
  return kExitSuccess;
}

}  // namespace nodeledger
