#pragma once

#include "accounting/enforcement/budget.h"

namespace nodeledger {

// The budget that is in force on a node. Its lifetime runs on the node's own clock, from when it or a renewal arrives.
// The first budget and the first renewal seen could be arbitrarily old, so neither starts a lifetime.
// A write that is older than one already seen is ignored. After one lifetime, only the last write seen counts, so that
// a node is not locked out if terms ever start again.
class BudgetReceiver {
 public:
  explicit BudgetReceiver(std::string node) : node_(std::move(node)) {}

  // Call these two with what is stored now, or with an empty value if nothing is.
  void Receive(const IssuedBudget& issued, Instant now);
  void Renew(const Renewal& renewal, Instant now);

  // Takes the budget out of force if its lifetime is over. True if that budget had pods.
  bool Expire(Instant now);

  [[nodiscard]] const Budget& budget() const { return in_force_; }

 private:
  bool TakeIfNewest(Serial serial, Serial& newest, Duration lifetime, Instant now);

  std::string node_;
  std::optional<Serial> seen_budget_;  // both are empty before the first call
  std::optional<Serial> seen_renewal_;
  Serial newest_budget_;
  Serial newest_renewal_;
  Instant remembered_until_;
  std::optional<Budget> renewable_;  // the stored budget, unless it was ignored
  Budget in_force_;
  Instant expires_;
};

}  // namespace nodeledger
