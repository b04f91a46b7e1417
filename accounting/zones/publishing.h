#pragma once
// Whether a scan's zones may be published now.

#include "accounting/zone_ledger.h"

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

// The state of the pod and Node caches that a scan reads.
struct CacheStatus {
  bool is_current = true;  // false while a cache is still loading, or may be out of date
  Status health;           // why a cache is not current; ok if nothing has gone wrong yet
  Status connection;       // fails if publishing needs an API server, and none is configured
};

// `awaits_config` is true while a kubelet that has just started does not serve its configuration yet.
Status CheckPublishable(const ZoneLedger& ledger, bool awaits_config, const CacheStatus& objects);

// True if the kubelet is between two checkpoint writes, and has been for less than 250 ms. Publishing such a scan would
// show a state that never existed, and take a second API write to correct.
bool IsBetweenWrites(const ZoneLedger& ledger);

// True if the scan's sources could change without any event to say so.
bool NeedsPolling(const ZoneLedger& ledger);

}  // namespace nodeledger
