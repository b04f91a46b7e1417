#pragma once

#include <deque>

#include "accounting/signals/cluster_ledger.h"
#include "accounting/signals/conditions.h"
#include "reporters/metrics/exposition.h"

namespace nodeledger {

// What the metrics need from one quota. It owns all its data, so no ClusterLedger has to be kept for a scrape.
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
  std::optional<std::size_t> capped_pods;  // set if the quota has opted in to CPU enforcement
  std::size_t fresh_nodes = 0;
  std::size_t stale_nodes = 0;
  Conditions conditions;
  bool is_unreadable = false;  // if true, only the quota's conditions are known
};

// Not a vector, because one large block could not use the gaps in the heap.
using QuotaSamples = std::deque<QuotaSample>;

// `conditions` has one entry for each of the ledger's quotas, in order.
QuotaSamples SampleQuotas(const ClusterLedger& ledger, const std::vector<Conditions>& conditions);

void AddQuotaMetrics(const QuotaSamples& quotas, Exposition& out);

}  // namespace nodeledger
