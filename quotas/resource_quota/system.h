#pragma once
// Kubernetes' own ResourceQuotas.

#include <array>

#include "kinds/kind_spec.h"
#include "quotas/resource_quota/object.h"

namespace nodeledger::resource_quota {

extern const std::array<KindSpec, 1> kKinds;
std::unique_ptr<QuotaSystem> MakeSystem(const QuotaInputs& inputs);

}  // namespace nodeledger::resource_quota
