#pragma once

#include "accounting/quota/quota_ledger.h"
#include "accounting/quota/resource_keys.h"
#include "accounting/signals/departed.h"

namespace nodeledger {

// CPU or memory of one quota's subtree.
struct Load {
  std::optional<Quantity> ceiling;  // empty if nothing limits it
  std::string bound_by;             // the id of the quota that sets the ceiling
  bool is_guaranteed = false;       // the quota declares a minimum
  bool is_queued = false;           // the quota is a queue
  Quantity requested;
  Quantity reserved;             // the requests of the measured pods that are not exempt, or a larger guarantee
  std::optional<Quantity> used;  // empty if the quota has running pods and none is measured
  Quantity used_on_stale_nodes;  // the part of `used` that is only the last known figure
  std::optional<Quantity> measured_overhead;
  Quantity declared_overhead;  // of the pods whose overhead is measured

  // False if the quota and its ancestors have no key for this resource. It then raises no condition.
  [[nodiscard]] bool IsUnderQuota() const { return ceiling || is_guaranteed || is_queued; }
  // `used` as a percentage of `ceiling`. Empty if either is empty, or if the ceiling is 0.
  [[nodiscard]] std::optional<std::int64_t> Percent() const;
};

// A pod and its reading. Both point into the ClusterSnapshot.
struct Consumer {
  const ClusterPod* pod;
  const PodReading* reading;
};

struct QuotaUse {
  Load cpu;
  Load memory;
  std::size_t running_pods = 0;
  std::size_t measured_pods = 0;
  std::size_t throttled_pods = 0;
  std::optional<std::uint8_t> worst_throttled_percent;
  std::size_t fresh_nodes = 0;  // both counts cover only nodes that run the quota's pods
  std::size_t stale_nodes = 0;
  // The five pods with the most CPU use, then any others among the five with the most memory use. Lists only pods in
  // the quota's own namespace.
  std::vector<Consumer> top;
  std::size_t capped_pods = 0;
  std::vector<Consumer> capped;  // the capped pods in the quota's own namespace, sorted by name
  std::string unsound;           // the quota's error findings, worded for its tenant; empty if there are none
  bool is_idle_by_design = false;
  bool is_unreadable = false;  // not even the quota's keys are known
};

// The result is parallel to the ledger's entries. A node's report counts for the pods bound to that node, and for
// those that have departed from it.
std::vector<QuotaUse> SumQuotaUse(const QuotaLedger& ledger, const ClusterSnapshot& cluster, const NodeTracker& nodes,
                                  const std::vector<DepartedPod>& departed);

}  // namespace nodeledger
