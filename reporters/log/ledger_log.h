#pragma once

#include <map>
#include <set>
#include <string>

#include "accounting/ledger.h"
#include "reporters/log/finding_log.h"
#include "reporters/log/source_log.h"

namespace nodeledger {

// Logs what changed since the previous Ledger: sources that fail or recover, pods that take or give up resources, and
// new findings. An unchanged node logs nothing. ReportScanned and ReportMeasured may run on different threads, but each
// must stay on one thread.
class LedgerLog {
 public:
  // Set `measures` if ReportMeasured will be called.
  // That method then logs the sources of measured use, such as cgroups.
  explicit LedgerLog(bool measures) : measures_(measures) {}

  // `current` means that the pods and the Node are up to date. If false, nothing that depends on them is logged.
  void ReportScanned(std::shared_ptr<const ZoneLedger> ledger, bool current);

  // Logs the sources that work again. Call it every few seconds, on the same thread as ReportScanned.
  void ReportRecoveries();

  // Logs the source failures and findings that come from measuring use, rather than from the scan.
  void ReportMeasured(const Ledger& ledger);

 private:
  void ReportUnknownFigures(const KernelFigures& kernel);

  const bool measures_;
  std::map<std::string, SourceLog> scanned_sources_;
  std::map<std::string, SourceLog> measured_sources_;
  std::shared_ptr<const ZoneLedger> logged_;
  FindingLog scanned_findings_;
  FindingLog measured_findings_;
  std::set<std::string> unknown_figures_;
};

}  // namespace nodeledger
