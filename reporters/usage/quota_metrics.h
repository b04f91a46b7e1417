#pragma once

#include "accounting/signals/cluster_ledger.h"
#include "accounting/signals/conditions.h"
#include "reporters/metrics/exposition.h"

namespace nodeledger {

// What the metrics need of one quota. It points into nothing, so that no ClusterLedger has to be kept for a scrape.
struct QuotaSample {
  std::string kind;
  std::string ns;
  std::string name;
  Use ceiling;
  Use requested;
  Use used;
  Use declared_overhead;
  Use measured_overhead;
  std::size_t throttled_pods = 0;
  std::optional<std::size_t> capped_pods;  // if it has opted in
  std::size_t fresh_nodes = 0;
  std::size_t stale_nodes = 0;
  Conditions conditions;
  Consumption consumed;        // while this process has led
  bool is_unreadable = false;  // so only its conditions are known
};

// `conditions` has those of each of the ledger's quotas, and `consumed` their totals by id.
std::vector<QuotaSample> SampleQuotas(const ClusterLedger& ledger, const std::vector<Conditions>& conditions,
                                      const std::map<std::string, Consumption>& consumed);

void AddQuotaMetrics(const std::vector<QuotaSample>& quotas, Exposition& out);

}  // namespace nodeledger
