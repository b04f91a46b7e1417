#pragma once

#include "accounting/quota/quota_ledger.h"
#include "accounting/signals/node_tracker.h"

namespace nodeledger {

// CPU or memory of one quota's subtree.
struct Load {
  std::optional<Quantity> ceiling;  // empty if nothing limits it
  std::string bound_by;             // the id of the quota that sets the ceiling
  Quantity requested;
  Quantity reserved;             // the requests of the pods that are measured, or its guarantee if that is more
  std::optional<Quantity> used;  // empty if it has running pods and none is measured
  Quantity used_on_stale_nodes;  // the part of `used` that is only the last known figure
  std::optional<Quantity> measured_overhead;
  Quantity declared_overhead;  // of the same pods

  // `used` over `ceiling`. Empty if either is, or if the ceiling is 0.
  [[nodiscard]] std::optional<std::int64_t> Percent() const;
};

// It points into the ClusterSnapshot.
struct Consumer {
  const ClusterPod* pod;
  const PodReading* reading;
};

struct QuotaUse {
  Load cpu;
  Load memory;
  std::size_t measured_pods = 0;
  std::size_t throttled_pods = 0;
  std::optional<std::uint8_t> worst_throttled_percent;
  std::size_t fresh_nodes = 0;  // of those that run its pods
  std::size_t stale_nodes = 0;
  std::vector<Consumer> top;  // in the quota's own namespace: the five largest by CPU and by memory, most CPU first
  std::size_t capped_pods = 0;
  std::vector<Consumer> capped;  // those of them in its own namespace, by name
  Consumption consumed;          // what the reports that are new in this update added
  std::string unsound;           // the errors found in it, in words for its tenant; empty if there are none
};

// The key that bounds CPU or memory at run time: docs/signals.md says which. Null if there is none.
const QuotaResource* CeilingOf(const QuotaEntry& quota, const char* resource);

// One for each of the ledger's entries. A node's report counts only for the pods that are bound to that node.
std::vector<QuotaUse> SumQuotaUse(const QuotaLedger& ledger, const ClusterSnapshot& cluster, const NodeTracker& nodes);

}  // namespace nodeledger
