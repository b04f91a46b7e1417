#pragma once

#include "accounting/history/statement.h"
#include "support/json_output.h"

namespace nodeledger::report {

// The mean use, the peak and the mean requests of each quota and namespace, period by period.
class Trends {
 public:
  void Add(const history::Period& period, const history::Sums& sums);

  [[nodiscard]] JsonOutput PeriodsJson() const { return ArrayOf(periods_); }
  // Empty if there are none. A point is the index of its period, three figures of CPU in millicores and three of memory
  // in MiB, with "-" for an unknown one. It is text, so that the page parses only the points that it draws.
  [[nodiscard]] std::string_view PointsOf(const std::string& id) const;

 private:
  std::vector<history::Period> periods_;
  std::map<std::string, std::string> points_;
};

}  // namespace nodeledger::report
