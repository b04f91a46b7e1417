#pragma once

#include <set>
#include <string>

#include "accounting/finding.h"

namespace nodeledger {

// Logs each finding once, when it appears. Not thread-safe.
class FindingLog {
 public:
  // `findings` must be the complete current set.
  void Report(const Findings& findings);

 private:
  std::set<std::string> logged_;
};

}  // namespace nodeledger
