#pragma once

#include <string>

#include "accounting/pods/pod.h"
#include "accounting/quota/opt_in.h"
#include "support/json.h"

// Readers for fields that many kinds share. Each throws FieldError.

namespace nodeledger {

// A missing namespace is "default", as kubectl has it.
PodName ReadName(JsonView object);

// Words that it does not know are passed over.
OptIn ReadOptIn(JsonView object);

// One that is not negative.
Quantity ReadAmount(JsonView value);

// Amounts exactly as written, as in a custom resource. Negative ones are refused, and null ones dropped.
ResourceList ReadAmounts(JsonView map);

// Rounded up to thousandths, as the API server stores them in its own kinds.
ResourceList ReadCoreAmounts(JsonView map);

}  // namespace nodeledger
