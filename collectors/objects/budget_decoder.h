#pragma once

#include "accounting/enforcement/budget.h"
#include "support/json.h"

namespace nodeledger {

// Decodes the budget in the status of a NodeUsage. A budget that is malformed in any way counts as no budget.
IssuedBudget DecodeBudget(JsonView object);

}  // namespace nodeledger
