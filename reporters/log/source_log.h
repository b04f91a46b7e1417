#pragma once

#include <optional>
#include <set>
#include <string>

#include "base/result.h"
#include "base/time.h"

namespace nodeledger {

// Logs one warning for a failing source, even if the source flaps, as a kubelet in a crash loop does.
// The failure ends once the source has worked for a while. The caller supplies the time. Not thread-safe.
class SourceLog {
 public:
  explicit SourceLog(std::string source) : source_(std::move(source)) {}

  void Report(const Status& status, Instant now);

  // Logs the recovery once it is due. Call it every few seconds, unless Report is called that often.
  void ReportRecovery(Instant now);

 private:
  std::string source_;
  std::set<std::string> causes_;  // logged during this failure; empty while there is none
  std::optional<Instant> working_since_;
  std::optional<Instant> last_recovery_;
  Duration recovery_time_{};  // how long the source must work to count as recovered
};

}  // namespace nodeledger
