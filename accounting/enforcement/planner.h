#pragma once

#include "accounting/enforcement/budget.h"
#include "accounting/signals/cluster_ledger.h"

namespace nodeledger {

// Decides which ceilings need holding, and divides those among the nodes.
class BudgetPlanner {
 public:
  // A quota stops limiting once its demand has been below 90% of its ceiling for `release_after`.
  explicit BudgetPlanner(Duration release_after) : release_after_(release_after) {}

  // Takes over the quotas that an earlier leader's budget was limiting. Under caps their use proves nothing.
  void Learn(const Budget& outstanding);

  // By node. Only nodes that enforce and report get one; the use of all other pods is taken as it is.
  std::map<std::string, Budget> Plan(const ClusterLedger& ledger, const NodeTracker& nodes);

 private:
  bool IsLimiting(const std::string& id, Quantity demand, Quantity ceiling, Instant now);

  Duration release_after_;
  std::map<std::string, std::optional<Instant>>
      limiting_;  // by id, with the time since which it has been release_after
};

}  // namespace nodeledger
