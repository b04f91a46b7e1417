#pragma once

#include "accounting/enforcement/budget.h"

namespace nodeledger {

// The budget that is in force on a node. Its lifetime runs on the node's own clock, from when it arrives.
class BudgetReceiver {
 public:
  // Call with the NodeUsage's current budget. The first budget seen could be arbitrarily old, so it is ignored until
  // the aggregator renews it. A budget with a lower serial than the one in force is ignored too.
  // Serials start again after etcd is restored, so a lower one counts once the budget in force has expired.
  void Receive(const IssuedBudget& issued, Instant now);
  // Drops the budget if its lifetime is over. True if that budget had pods.
  bool Expire(Instant now);

  [[nodiscard]] const Budget& budget() const { return issued_.budget; }

 private:
  std::optional<std::int64_t> serial_;  // empty before the first call of Receive
  IssuedBudget issued_;
  Instant received_;
};

}  // namespace nodeledger
