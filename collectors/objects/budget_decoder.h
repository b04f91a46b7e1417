#pragma once

#include "accounting/enforcement/budget.h"
#include "support/json.h"

namespace nodeledger {

// From the status of a NodeUsage. One that is malformed in any way counts as withdrawn.
IssuedBudget DecodeBudget(JsonView object);

}  // namespace nodeledger
