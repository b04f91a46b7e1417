#pragma once
// Cozystack's tenants.

#include <array>

#include "kinds/kind_spec.h"
#include "quotas/cozystack/objects.h"
#include "quotas/resource_quota/object.h"

namespace nodeledger::cozystack {

// Cozystack puts these on the Namespace of each tenant.
inline constexpr std::string_view kNamespaceLabels = "tenant.cozystack.io/*";

extern const std::array<KindSpec, 3> kKinds;
std::unique_ptr<QuotaSystem> MakeSystem(const QuotaInputs& inputs);

// True for the ResourceQuotas that Cozystack renders and for our own, which are part of their tenant's entry.
bool IsPartOfTenant(const ResourceQuota& quota);

}  // namespace nodeledger::cozystack
