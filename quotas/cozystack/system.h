#pragma once

// Cozystack's tenants.

#include "quotas/systems.h"

namespace nodeledger::cozystack {

QuotaSystemSpec Spec();

}  // namespace nodeledger::cozystack
