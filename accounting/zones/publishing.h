#pragma once
// Whether a scan's zones may be published now.

#include "accounting/zone_ledger.h"

namespace nodeledger {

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
