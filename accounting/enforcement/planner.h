#pragma once

#include "accounting/enforcement/budget.h"
#include "accounting/signals/cluster_ledger.h"

namespace nodeledger {

// Decides which quotas are limiting, and divides their ceilings among the nodes.
class BudgetPlanner {
 public:
  // A quota stops limiting once its demand has been below 90% of its ceiling for `release_after`.
  explicit BudgetPlanner(Duration release_after) : release_after_(release_after) {}

  // Keeps limiting the quotas that an earlier leader's budget was limiting. Their pods are capped, so use below the
  // ceiling does not show that demand has fallen.
  void Learn(const Budget& outstanding);

  // Returns the budgets by node name. Only nodes that enforce and have a fresh report get a budget. Pods on other nodes
  // cannot be capped, so their use counts as a fixed amount.
  std::map<std::string, Budget> Plan(const ClusterLedger& ledger, const NodeTracker& nodes);

 private:
  bool IsLimiting(const std::string& id, Quantity demand, Quantity ceiling, Instant now);

  Duration release_after_;
  std::map<std::string, std::optional<Instant>> limiting_;  // by quota id, with the time its demand became low
};

}  // namespace nodeledger
