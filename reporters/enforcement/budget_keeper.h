#pragma once

#include "accounting/enforcement/budget_pacer.h"
#include "accounting/enforcement/planner.h"
#include "accounting/totals/book.h"
#include "reporters/enforcement/budget_wire.h"
#include "reporters/writing/followed.h"
#include "reporters/writing/write_queue.h"

namespace nodeledger {

// Keeps a NodeBudget for each node that reports, and renews all budgets at once through the BudgetRenewal.
// Each write names the resourceVersion last seen, so a former leader cannot overwrite what its successor wrote.
// Not thread-safe. Make a new keeper for each term as leader.
class BudgetKeeper {
 public:
  struct Watched {
    std::vector<std::shared_ptr<const NodeBudget>> budgets;
    std::vector<std::shared_ptr<const BudgetRenewal>> renewals;
    std::uint64_t lists = 0;  // of both caches
  };

  // If `mode` is kOff, the NodeBudgets have no budget. `queue` and `status` must outlive the keeper.
  BudgetKeeper(WriteQueue& queue, WriteStatus& status, EnforcementMode mode, Duration interval)
      : queue_(queue), status_(status), mode_(mode), interval_(interval), planner_(2 * interval) {}

  // Offers the writes that are due. The first call takes over the stored budgets. `book` is null while the stored
  // totals are unknown. The arguments must last until the queue's round ends.
  void Reconcile(const ClusterLedger& ledger, const NodeTracker& nodes, const Watched& watched, const TotalsBook* book);

 private:
  struct Record {
    Followed<NodeBudget> object;
    BudgetPacer pacer;
    bool is_foreign = false;  // someone else has written it during our term
  };

  void BeginTerm(const Watched& watched, WallTime now);
  void Follow(const Watched& watched);
  // Returns true if the stored budget must not be renewed.
  bool OfferBudget(const NodeUsage& usage, NodeBudget::Spec wanted, const Pace& pace, Instant now);
  void OfferRenewal(std::vector<std::string> except, Instant now);
  void DeleteOrphans(const ClusterSnapshot& cluster);
  Serial NextSerial() { return {term_, ++serial_}; }

  WriteQueue& queue_;
  WriteStatus& status_;
  const EnforcementMode mode_;
  const Duration interval_;
  BudgetPlanner planner_;
  std::int64_t term_ = 0;
  std::int64_t serial_ = 0;
  std::map<std::string, Record> records_;  // by node
  Followed<BudgetRenewal> renewal_;
  Instant renewed_at_;
  std::uint64_t lists_ = 0;
};

}  // namespace nodeledger
