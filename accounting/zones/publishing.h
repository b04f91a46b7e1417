#pragma once
// Whether a scan's zones may be published now.

#include "accounting/zone_ledger.h"

namespace nodeledger {

// The state of the watch that keeps one cache current.
struct WatchState {
  bool is_current = false;
  bool is_refused = false;                // for lack of a right or a CRD
  std::optional<Instant> answered_since;  // since when the API server has given this watch clear answers
};

// Tells a cache that is only behind, which a scan waits for, from one that has failed, which a scan does without.
class WatchTracker {
 public:
  enum class Standing { kCurrent, kBehind, kFailed };

  // A watch has failed if it is refused, or if it stays behind for 10 s while the `other` watch gets answers.
  Standing Next(const WatchState& own, const WatchState& other, Instant now);

 private:
  std::optional<Instant> behind_since_;
};

// How the scan's pods and Node stand.
struct CacheStatus {
  bool is_current = true;  // false while a cache is still loading, or may be out of date
  Status health;           // why it is not current; good if nothing has gone wrong yet
  Status connection;       // fails if publishing needs an API server, and none is configured
};

// `awaits_config` is true while a kubelet that has just started does not serve its configuration yet.
Status CheckPublishable(const ZoneLedger& ledger, bool awaits_config, const CacheStatus& objects);

// True if the scan fell between the kubelet's two checkpoint writes, less than 250 ms ago. Publishing it would cost
// two writes of ours, for a state that never existed.
bool IsBetweenWrites(const ZoneLedger& ledger);

// True if the scan's sources could change without any event to say so.
bool NeedsPolling(const ZoneLedger& ledger);

}  // namespace nodeledger
