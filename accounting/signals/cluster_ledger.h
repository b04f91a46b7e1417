#pragma once

#include "accounting/signals/quota_use.h"

namespace nodeledger {

// Every figure about the cluster's quotas. All that the aggregator writes is made from this alone.
struct ClusterLedger {
  std::shared_ptr<const ClusterSnapshot> snapshot;  // keeps alive what the entries point to
  QuotaLedger quotas;
  std::vector<QuotaUse> uses;  // one for each of the quotas' entries
  Findings findings;           // about objects that could not be read
};

// Updates `nodes` too.
ClusterLedger BuildClusterLedger(std::shared_ptr<const ClusterSnapshot> snapshot, NodeTracker& nodes);

}  // namespace nodeledger
