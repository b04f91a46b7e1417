#include "reporters/source_log.h"

#include "support/log.h"

namespace nodeledger {
namespace {

constexpr Duration kProof = std::chrono::seconds(10);
// For a source that fails again within this time of a recovery.
constexpr Duration kProofAfterRelapse = std::chrono::minutes(5);
constexpr std::size_t kMostCauses = 8;

}  // namespace

void SourceLog::Report(const std::string& problem, Instant now) {
  if (problem.empty()) {
    if (!working_since_) working_since_ = now;
    return ReportRecovery(now);
  }
  working_since_.reset();
  const bool is_new = causes_.empty();
  // What follows the colon varies with the moment at which the source was caught.
  if (causes_.size() == kMostCauses || !causes_.insert(problem.substr(0, problem.find(':'))).second) return;
  if (is_new) proof_ = last_recovery_ && now - *last_recovery_ < kProofAfterRelapse ? kProofAfterRelapse : kProof;
  Log(is_new ? LogLevel::kWarning : LogLevel::kInfo, source_ + ": " + problem);
}

void SourceLog::ReportRecovery(Instant now) {
  if (causes_.empty() || !working_since_ || now - *working_since_ < proof_) return;
  causes_.clear();
  last_recovery_ = now;
  Log(LogLevel::kInfo, source_ + ": working again");
}

}  // namespace nodeledger
