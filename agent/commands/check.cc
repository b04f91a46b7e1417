#include <fmt/core.h>

#include <algorithm>

#include "agent/commands/commands.h"
#include "agent/commands/observer.h"
#include "agent/commands/output.h"
#include "reporters/text/file_counts_view.h"
#include "reporters/text/node_groups.h"
#include "support/text.h"

namespace nodeledger {

ExitCode RunCheck(const Options& options) {
  Observer observer(options);
  const Ledger ledger = observer.BuildLedger(observer.Observe({.host = false, .survives_bad_files = true}));
  const Status quotas = ledger.StatusOfSource("quotas");
  std::string report;
  for (const Finding& finding : ledger.findings) {
    report += Printable(fmt::format("{} {} {}: {}", ToString(finding.severity), finding.code, finding.subject,
                                    finding.message)) +
              '\n';
  }
  const auto errors =
      static_cast<std::size_t>(std::ranges::count(ledger.findings, Severity::kError, &Finding::severity));
  if (observer.file_counts()) report += RenderFileCounts(*observer.file_counts());
  if (quotas || observer.file_counts()) {
    report += fmt::format("{} checked: {}, {}\n", Counted(ledger.quotas.entries.size(), "quota"),
                          Counted(errors, "error"), Counted(ledger.findings.size() - errors, "warning"));
  }
  Print(report);
  // Fail if some quotas could not be read, so that a CI job does not pass on an incomplete check.
  if (!quotas) throw std::runtime_error("the check is incomplete: " + quotas.error());
  return errors == 0 ? kExitSuccess : kExitFindings;
}

}  // namespace nodeledger
