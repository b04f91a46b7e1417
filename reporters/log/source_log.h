#pragma once

#include <optional>
#include <set>
#include <string>

#include "base/result.h"
#include "base/time.h"

namespace nodeledger {

// Logs a source's failure as one warning, however often it comes and goes, as with a kubelet in a crash loop.
// The failure is over once the source has worked for a while. It reads no clock. For one thread.
class SourceLog {
 public:
  explicit SourceLog(std::string source) : source_(std::move(source)) {}

  void Report(const Status& status, Instant now);

  // Call it every few seconds if Report is called more seldom.
  void ReportRecovery(Instant now);

 private:
  std::string source_;
  std::set<std::string> causes_;  // logged during this failure; empty while there is none
  std::optional<Instant> working_since_;
  std::optional<Instant> last_recovery_;
  Duration recovery_time_{};  // how long it must work
};

}  // namespace nodeledger
