#pragma once

// What the agents and the aggregator have published about pods and quotas.

#include "agent/commands/cluster_nodes.h"
#include "reporters/text/quotas_view.h"

namespace nodeledger {

// Reads the QuotaUsages of `ns`, or of all namespaces if it is empty, and warns if they are old.
// Empty if no aggregator has written any, if they cannot be listed, or unless the observer has_published_objects.
QuotaLines PublishedQuotas(Observer& observer, const std::string& ns);

// Empty, with a warning, if the object is unreadable.
std::optional<NodeUsage> ReadNodeUsage(JsonView object);

// The use and caps of pods, as last reported.
class PublishedUse {
 public:
  // Reads the NodeUsages of `nodes`, or of all nodes if there are none. Whoever may not read those gets what the
  // QuotaUsages of `ns` say of their largest consumers and their capped pods.
  PublishedUse(ObjectSource& source, const std::vector<std::string>& nodes, const std::string& ns);

  // Warns if the figures are old.
  void AddTo(Ledger& ledger) const;

 private:
  struct Reading {
    Use use;
    PodEnforcement enforcement;
  };

  void ReadQuotaUsage(JsonView object, WallTime now);

  std::map<std::string, NodeUsage> by_node_;
  std::map<PodName, Reading> by_pod_;
  WallTime now_;
};

// A node's ledger, as far as its published state tells. If that is in doubt, what the pods hold is unknown.
Ledger TrustedLedgerOf(const ClusterNode& node, PodList pods);

}  // namespace nodeledger
