#pragma once

#include <map>
#include <set>
#include <string>

#include "accounting/ledger.h"
#include "reporters/log/finding_log.h"
#include "reporters/log/source_log.h"

namespace nodeledger {

// Logs what differs from the Ledger before: sources that fail or recover, pods that take or give up resources, and new
// findings. An unchanged node logs nothing. Each method is for one thread, which need not be the same.
class LedgerLog {
 public:
  // `measures` says whether ReportMeasured will be called, and so tells of the cgroups.
  explicit LedgerLog(bool measures) : measures_(measures) {}

  // Unless the API's objects are `current`, nothing is said that depends on them.
  void ReportScanned(std::shared_ptr<const ZoneLedger> ledger, bool current);

  // Call it every few seconds, on the thread of ReportScanned.
  void ReportRecoveries();

  // Logs what the Ledger adds to its scan.
  void ReportMeasured(const Ledger& ledger);

 private:
  const bool measures_;
  std::map<std::string, SourceLog> scanned_sources_;
  std::map<std::string, SourceLog> measured_sources_;
  std::shared_ptr<const ZoneLedger> logged_;
  FindingLog scanned_findings_;
  FindingLog measured_findings_;
};

// One line, such as "warning unlisted-cpus Pod/demo/a: ...". It is not Printable yet.
std::string Describe(const Finding& finding);

}  // namespace nodeledger
