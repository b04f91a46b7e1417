#pragma once
// Kubernetes' own ResourceQuotas.

#include <array>

#include "quotas/resource_quota/object.h"
#include "quotas/systems.h"

namespace nodeledger::resource_quota {

extern const std::array<KindSpec, 1> kKinds;
QuotaSystemSpec Spec();

}  // namespace nodeledger::resource_quota
