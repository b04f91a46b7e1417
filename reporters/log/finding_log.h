#pragma once

#include <set>
#include <string>

#include "accounting/finding.h"

namespace nodeledger {

// Logs each finding when it appears. For one thread.
class FindingLog {
 public:
  // `findings` is all that hold now.
  void Report(const Findings& findings);

 private:
  std::set<std::string> logged_;
};

}  // namespace nodeledger
