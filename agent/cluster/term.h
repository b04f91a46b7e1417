#pragma once

#include "agent/cluster/settings.h"
#include "collectors/objects/object_store.h"
#include "reporters/enforcement/budget_keeper.h"
#include "reporters/history/archive_keeper.h"
#include "reporters/log/finding_log.h"
#include "reporters/totals/book_keeper.h"
#include "reporters/usage/quota_metrics.h"
#include "reporters/usage/quota_usage_keeper.h"

namespace nodeledger {

struct AggregatorWrites {
  WriteStatus budgets;
  WriteStatus inherited;
  WriteStatus quota_usages;
  WriteStatus totals;
  WriteStatus history;

  std::array<WriteStatus*, 5> All() { return {&budgets, &inherited, &quota_usages, &totals, &history}; }
};

// What is kept when the Lease is lost and won again.
struct AggregatorMemory {
  BookMemory totals;
  AggregatorWrites writes;
};

// The aggregator's work from winning the Lease until losing it. Each round builds a ClusterLedger from the watch caches
// and queues the resulting writes. Starts no thread and reads no clock. Call it from one thread; other threads may
// fill the stores that Feeds returns, and send the queue's writes.
class Term {
 public:
  using Backlogs = std::array<WriteQueue::Backlog, kLaneCount>;

  struct Outcome {
    Status health;
    std::optional<std::vector<Conditions>> conditions;  // of each quota; empty if the caches could not be used
    std::optional<QuotaSamples> samples;                // likewise
    FindingCounts findings;
    std::vector<std::string> stale_nodes;
    Backlogs backlogs;
  };

  // The arguments must outlive the Term.
  Term(const AggregatorSettings& settings, AggregatorMemory& memory);

  // Each collection that the caller must list and watch, with the store that receives its objects.
  std::vector<std::pair<kube::Collection, kube::Store*>> Feeds();
  // True for the collection of a quota system that a cluster may lack.
  static bool IsOptional(const kube::Collection& collection);
  // For the next rounds. See kube::OptionalWatches.
  void SetUnknownVersions(std::map<std::string, std::string> versions) { unknown_versions_ = std::move(versions); }
  WriteQueue& queue() { return queue_; }

  // Runs one round. `period` is about how long it will be until the next one.
  Outcome Round(Instant now, WallTime server_time, Duration period);

 private:
  Outcome OfferWrites(const ClusterLedger& ledger, bool is_complete);
  void KeepQuotaUsages(const ClusterLedger& ledger, bool is_complete, Outcome& outcome);
  Status KeepBudgets(const ClusterLedger& ledger, Findings& findings);
  Status KeepInheritedBounds(const ClusterLedger& ledger, Findings& findings);
  [[nodiscard]] Status CheckBacklogs(const Backlogs& backlogs) const;

  const AggregatorSettings& settings_;
  AggregatorMemory& memory_;
  ObjectStore store_;
  kube::Cache<StoredQuotaUsage> quota_usages_{kube::Shared(DecodeQuotaUsage)};
  kube::Cache<StoredQuotaUsage> cluster_quota_usages_{kube::Shared(DecodeQuotaUsage)};
  kube::Cache<NodeBudget> node_budgets_{kube::Shared(DecodeNodeBudget)};
  kube::Cache<BudgetRenewal> renewals_{kube::Shared(DecodeBudgetRenewal)};
  NodeTracker nodes_;
  WriteQueue queue_;
  BookKeeper book_;
  history::ArchiveKeeper archive_;
  QuotaUsageKeeper keeper_;
  BudgetKeeper budgets_;
  FindingLog log_;
  std::map<std::string, std::string> unknown_versions_;
};

}  // namespace nodeledger
