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

// The totals that are kept when the Lease is lost and won again.
struct AggregatorTotals {
  std::map<std::string, Consumption> consumed;  // by quota id
  AggregatorWrites writes;
};

// The aggregator's work from winning the Lease until losing it. Each round builds a ClusterLedger from the watch caches
// and writes the resulting objects. Starts no thread and reads no clock. Call it from one thread; other threads may
// fill the stores that Feeds returns.
class Term {
 public:
  struct Outcome {
    Status health;
    std::optional<std::vector<QuotaSample>> samples;  // empty if the caches could not be used
    FindingCounts findings;
    std::vector<std::string> stale_nodes;
  };

  // The arguments must outlive the Term.
  Term(const AggregatorSettings& settings, kube::Writer& api, AggregatorTotals& totals);

  // Each collection that the caller must list and watch, with the store that receives its objects.
  std::vector<std::pair<kube::Collection, kube::Store*>> Feeds();

  // Runs one round. Once `has_time` returns false, the remaining writes wait for the next round.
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
