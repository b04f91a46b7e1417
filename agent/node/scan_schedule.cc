#include "agent/node/scan_schedule.h"

#include <algorithm>

namespace nodeledger {
namespace {

using namespace std::chrono_literals;

// An unsettled or blocked scan is followed by more scans, at growing intervals. These follow-ups go on for longer than
// any grace period of the ledger.
constexpr Duration kSoonestFollowUp = 100ms;
constexpr Duration kLatestFollowUp = 1s;
constexpr Duration kFollowUpsEnd = 25s;

constexpr Duration kPollInterval = 5s;

}  // namespace

std::optional<Instant> ScanSchedule::Next(Instant now, const Outcome& outcome) {
  if (!last_activity_ || outcome.had_event || outcome.blocked != was_blocked_) last_activity_ = now;
  was_blocked_ = outcome.blocked;
  const Duration quiet = now - *last_activity_;

  std::optional<Duration> wait;
  if ((outcome.unsettled || outcome.blocked) && quiet < kFollowUpsEnd) {
    wait = std::clamp(quiet, kSoonestFollowUp, kLatestFollowUp);
  } else if (outcome.blocked || outcome.needs_polling) {
    wait = kPollInterval;
  }
  if (interval_ != Duration()) wait = std::min(wait.value_or(interval_), interval_);
  return wait ? std::optional(now + *wait) : std::nullopt;
}

}  // namespace nodeledger
