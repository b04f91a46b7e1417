#include "reporters/log/finding_log.h"

#include <utility>

#include "support/log.h"

namespace nodeledger {

void FindingLog::Report(const Findings& findings) {
  const std::set<std::string> before = std::exchange(logged_, {});
  for (const Finding& finding : findings) {
    const std::string key = finding.code + ' ' + finding.subject;
    const std::string line = key + ": " + finding.message;
    // Only would-refuse is logged again when its message changes. Other messages contain figures that keep changing.
    const std::string& identity = finding.code == "would-refuse" ? line : key;
    if (logged_.insert(identity).second && !before.contains(identity))
      Log(finding.severity == Severity::kInfo ? LogLevel::kInfo : LogLevel::kWarning, line);
  }
}

}  // namespace nodeledger
