#include "accounting/enforcement/budget_receiver.h"

#include <algorithm>
#include <utility>

namespace nodeledger {

bool BudgetReceiver::TakeIfNewest(Serial serial, Serial& newest, Duration lifetime, Instant now) {
  if (now >= remembered_until_) newest_budget_ = newest_renewal_ = {};
  if (serial < newest || serial.term < std::max(newest_budget_.term, newest_renewal_.term)) return false;
  newest = serial;
  remembered_until_ = now + lifetime;
  return true;
}

void BudgetReceiver::Receive(const IssuedBudget& issued, Instant now) {
  const std::optional<Serial> before = std::exchange(seen_budget_, issued.serial);
  if (before == issued.serial) return;
  if (!before || issued.serial == Serial()) {
    renewable_ = issued.budget;
    in_force_ = {};
  } else if (issued.serial > before && TakeIfNewest(issued.serial, newest_budget_, issued.lifetime, now)) {
    renewable_ = in_force_ = issued.budget;
    expires_ = now + issued.lifetime;
  } else {
    renewable_.reset();
  }
}

void BudgetReceiver::Renew(const Renewal& renewal, Instant now) {
  const std::optional<Serial> before = std::exchange(seen_renewal_, renewal.serial);
  if (before == renewal.serial || renewal.serial == Serial()) return;
  const bool is_newest = TakeIfNewest(renewal.serial, newest_renewal_, renewal.lifetime, now);
  if (!before || renewal.serial < before || !is_newest || !renewable_ ||
      std::ranges::binary_search(renewal.except, node_))
    return;
  in_force_ = *renewable_;
  expires_ = now + renewal.lifetime;
}

bool BudgetReceiver::Expire(Instant now) { return now >= expires_ && !std::exchange(in_force_, {}).pods.empty(); }

}  // namespace nodeledger
