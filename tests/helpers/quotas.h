#pragma once

#include "accounting/quota/inputs.h"
#include "quotas/systems.h"

namespace nodeledger {

// Every quota system, and no objects or pods yet.
inline QuotaInputs NoQuotas() { return {.systems = QuotaSystemFactories(), .pods = PodCharges()}; }

template <typename Object>
void AddQuota(QuotaInputs& inputs, Object object) {
  inputs.objects.Add(std::make_shared<const Object>(std::move(object)));
}

}  // namespace nodeledger
