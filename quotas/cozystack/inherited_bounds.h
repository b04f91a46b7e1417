#pragma once

#include <functional>

#include "accounting/quota/quota_ledger.h"
#include "quotas/cozystack/objects.h"

namespace nodeledger {

// What the pods of the tenant's own namespace use of a key. Empty if unknown.
using TenantUse = std::function<std::optional<Quantity>(const std::string& key)>;

// The `spec.hard` of the ResourceQuota that holds a tenant's inherited bounds. Each bound is the namespace's own use
// plus what is `available` to the tenant.
ResourceList InheritedBoundsOf(const QuotaEntry& entry, const TenantUse& own_use, const ClassResources& classes);

}  // namespace nodeledger
