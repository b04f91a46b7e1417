#include "accounting/zones/watch_tracker.h"

#include <algorithm>

namespace nodeledger {
namespace {

// Longer than a watch takes to retry.
constexpr std::chrono::seconds kLongestTimeBehind(10);

}  // namespace

WatchTracker::Standing WatchTracker::Next(const WatchState& own, const WatchState& other, Instant now) {
  if (own.is_current || own.is_refused) {
    behind_since_.reset();
    return own.is_current ? Standing::kCurrent : Standing::kFailed;
  }
  if (!behind_since_) behind_since_ = now;
  const bool fails_alone =
      other.answered_since && now - std::max(*behind_since_, *other.answered_since) > kLongestTimeBehind;
  return fails_alone ? Standing::kFailed : Standing::kBehind;
}

}  // namespace nodeledger
