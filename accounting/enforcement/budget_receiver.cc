#include "accounting/enforcement/budget_receiver.h"

#include <utility>

namespace nodeledger {

void BudgetReceiver::Receive(const IssuedBudget& issued, Instant now) {
  if (std::exchange(serial_, issued.serial).value_or(issued.serial) == issued.serial) return;
  // Serial 0 means that the object has no budget any more.
  if (issued.serial != 0 && issued.serial < issued_.serial) return;
  issued_ = issued;
  received_ = now;
}

bool BudgetReceiver::Expire(Instant now) {
  return now - received_ >= issued_.lifetime && !std::exchange(issued_, {}).budget.pods.empty();
}

}  // namespace nodeledger
