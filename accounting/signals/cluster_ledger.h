#pragma once

#include "accounting/signals/quota_use.h"

namespace nodeledger {

// Every figure about the cluster's quotas. The aggregator derives everything that it writes from this ledger.
struct ClusterLedger {
  std::shared_ptr<const ClusterSnapshot> snapshot;  // keeps alive what the entries point to
  QuotaLedger quotas;
  std::vector<DepartedPod> departed;
  std::vector<QuotaUse> uses;  // parallel to quotas.entries
  Findings findings;           // about objects that could not be read
};

// Also updates `nodes` with the snapshot's reports. To save memory, it takes `quotas.pods` out of the snapshot.
ClusterLedger BuildClusterLedger(const std::shared_ptr<ClusterSnapshot>& snapshot, NodeTracker& nodes);

}  // namespace nodeledger
