#pragma once

#include "accounting/quota/objects.h"
#include "support/json.h"

namespace nodeledger {

// Throws FieldError on a quota that the API server would refuse.
ResourceQuota DecodeResourceQuota(JsonView object);

}  // namespace nodeledger
