#pragma once

#include <functional>

#include "accounting/enforcement/budget_pacer.h"
#include "accounting/enforcement/planner.h"
#include "kube/api.h"
#include "reporters/publishing/write_status.h"

namespace nodeledger {

// Keeps each node's budget in the status of its NodeUsage. Not thread-safe. Make a new keeper for each term as leader.
// Each write names the resourceVersion last seen, so a former leader cannot overwrite its successor's budget.
class BudgetKeeper {
 public:
  // If `mode` is kOff, the keeper only clears the budgets that it finds.
  BudgetKeeper(kube::Writer& api, EnforcementMode mode, Duration interval)
      : api_(api), mode_(mode), interval_(interval), planner_(2 * interval) {}

  // The first call reads the budgets that are still in force before it issues new ones.
  void Reconcile(const ClusterLedger& ledger, const NodeTracker& nodes, const std::function<bool()>& has_time,
                 WriteStatus& status);

 private:
  struct Record {
    std::string object_uid;
    std::int64_t serial = 0;
    BudgetPacer pacer;
    std::string watched_version;
    std::string version;  // from the watch or from our own write, whichever came last
  };

  void Follow(const ClusterSnapshot& cluster);

  kube::Writer& api_;
  const EnforcementMode mode_;
  const Duration interval_;
  BudgetPlanner planner_;
  std::map<std::string, Record> records_;  // by node
};

}  // namespace nodeledger
