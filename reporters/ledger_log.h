#pragma once

#include <map>
#include <set>
#include <string>

#include "accounting/ledger.h"
#include "support/log.h"

namespace nodeledger {

// Logs what differs from the Ledger before: sources that fail or recover, pods that take or give up resources, and new
// findings. An unchanged node logs nothing. For one thread.
class LedgerLog {
 public:
  // The sources in `still_loading` are passed over.
  void Report(const Ledger& ledger, const std::set<std::string>& still_loading);

 private:
  void ReportHoldings(const Ledger& ledger);

  std::map<std::string, ProblemLog> sources_;
  std::map<std::string, PodAllocation> holdings_;  // by subject
  std::set<std::string> findings_;
};

// One line, such as "warning unlisted-cpus Pod/demo/a: ...". It is not Printable yet.
std::string Describe(const Finding& finding);

}  // namespace nodeledger
