#pragma once

#include <functional>

#include "accounting/enforcement/budget_pacer.h"
#include "accounting/enforcement/planner.h"
#include "kube/api.h"
#include "reporters/publishing/write_status.h"

namespace nodeledger {

// Keeps each node's budget in the status of its NodeUsage. For one thread and one term.
class BudgetKeeper {
 public:
  // While the mode is off, it only withdraws the budgets that it finds.
  BudgetKeeper(kube::Writer& api, EnforcementMode mode, Duration interval)
      : api_(api), mode_(mode), interval_(interval), planner_(2 * interval) {}

  // The first call learns the outstanding budgets before it issues any.
  void Reconcile(const ClusterLedger& ledger, const NodeTracker& nodes, const std::function<bool()>& has_time,
                 WriteStatus& status);

 private:
  struct Record {
    std::string object_uid;
    std::int64_t serial = 0;
    BudgetPacer pacer;
  };

  void Follow(const ClusterSnapshot& cluster);

  kube::Writer& api_;
  const EnforcementMode mode_;
  const Duration interval_;
  BudgetPlanner planner_;
  std::map<std::string, Record> records_;  // by node
};

}  // namespace nodeledger
