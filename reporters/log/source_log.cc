#include "reporters/log/source_log.h"

#include "support/log.h"

namespace nodeledger {
namespace {

constexpr Duration kRecoveryTime = std::chrono::seconds(10);
// The longer recovery time applies if a source fails again within this time of its last recovery.
constexpr Duration kRecoveryTimeAfterRelapse = std::chrono::minutes(5);
constexpr std::size_t kMostCauses = 8;

}  // namespace

void SourceLog::Report(const Status& status, Instant now) {
  if (status) {
    if (!working_since_) working_since_ = now;
    return ReportRecovery(now);
  }
  const std::string& problem = status.error();
  working_since_.reset();
  const bool is_new = causes_.empty();
  // Compare causes only up to the colon, because the detail after it varies from one attempt to the next.
  if (causes_.size() == kMostCauses || !causes_.insert(problem.substr(0, problem.find(':'))).second) return;
  if (is_new)
    recovery_time_ =
        last_recovery_ && now - *last_recovery_ < kRecoveryTimeAfterRelapse ? kRecoveryTimeAfterRelapse : kRecoveryTime;
  Log(is_new ? LogLevel::kWarning : LogLevel::kInfo, source_ + ": " + problem);
}

void SourceLog::ReportRecovery(Instant now) {
  if (causes_.empty() || !working_since_ || now - *working_since_ < recovery_time_) return;
  causes_.clear();
  last_recovery_ = now;
  Log(LogLevel::kInfo, source_ + ": working again");
}

}  // namespace nodeledger
