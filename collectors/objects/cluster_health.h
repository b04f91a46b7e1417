#pragma once

#include "collectors/objects/object_store.h"

namespace nodeledger {

// How far the aggregator can trust its watches.
struct ClusterHealth {
  bool is_usable = true;    // false while a list is loading, or while a required kind is failing
  bool is_complete = true;  // false if some quotas may be missing
  Status status;            // the first failure
};

// A quota system whose CRDs are not installed is not a failure. If the Node watch is loading or failing, this clears
// the cluster's total allocatable in `view`.
ClusterHealth CheckHealth(ObjectStore::View& view);

}  // namespace nodeledger
