#pragma once

#include <optional>

#include "base/time.h"

namespace nodeledger {

// The state of the watch that keeps one cache current.
struct WatchState {
  bool is_current = false;
  bool is_refused = false;                // for lack of an RBAC permission or a CRD
  std::optional<Instant> answered_since;  // since when the API server has given this watch clear answers
};

// Decides whether a cache is only behind or has failed. A scan waits for a cache that is behind, but goes on without a
// cache that has failed.
class WatchTracker {
 public:
  enum class Standing { kCurrent, kBehind, kFailed };

  // A watch has failed if it is refused, or if it stays behind for 10 s while the `other` watch gets answers.
  Standing Next(const WatchState& own, const WatchState& other, Instant now);

 private:
  std::optional<Instant> behind_since_;
};

}  // namespace nodeledger
