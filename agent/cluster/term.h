#pragma once

#include "agent/cluster/settings.h"
#include "collectors/objects/object_store.h"
#include "reporters/enforcement/budget_keeper.h"
#include "reporters/log/finding_log.h"
#include "reporters/usage/quota_metrics.h"
#include "reporters/usage/quota_usage_keeper.h"

namespace nodeledger {

struct AggregatorWrites {
  WriteStatus budgets;
  WriteStatus inherited;
  WriteStatus quota_usages;
};

// What outlasts a term.
struct AggregatorTotals {
  std::map<std::string, Consumption> consumed;  // by quota id
  AggregatorWrites writes;
};

// The aggregator's work from winning the Lease until losing it: caches to ClusterLedger to objects. It starts no thread
// and reads no clock. For one thread, while others feed its stores.
class Term {
 public:
  struct Outcome {
    Status health;
    std::optional<std::vector<QuotaSample>> samples;  // empty if the caches could not be used
    FindingCounts findings;
    std::vector<std::string> stale_nodes;
  };

  // The arguments must outlive it.
  Term(const AggregatorSettings& settings, kube::Writer& api, AggregatorTotals& totals);

  // Each collection, with the store that must be kept in step with it.
  std::vector<std::pair<kube::Collection, kube::Store*>> Feeds();

  // Writes that are due but find no time wait for the next round.
  Outcome Round(Instant now, WallTime server_time, const std::function<bool()>& has_time);

 private:
  void AddConsumption(const ClusterLedger& ledger, bool may_forget);

  void Enforce(const ClusterLedger& ledger, bool is_complete, const std::function<bool()>& has_time,
               Findings& findings);

  const AggregatorSettings& settings_;
  kube::Writer& api_;
  AggregatorTotals& totals_;
  ObjectStore store_;
  kube::Cache<StoredQuotaUsage> quota_usages_{kube::Shared(DecodeQuotaUsage)};
  NodeTracker nodes_;
  QuotaUsageKeeper keeper_;
  BudgetKeeper budgets_;
  FindingLog log_;
};

}  // namespace nodeledger
