#pragma once
// The two systems whose kind is ElasticQuota.

#include <array>

#include "kinds/kind_spec.h"
#include "quotas/elastic/objects.h"

namespace nodeledger::koordinator {

// The pod label whose value names the pod's quota.
inline constexpr std::string_view kPodLabel = "quota.scheduling.koordinator.sh/name";

extern const std::array<KindSpec, 1> kKinds;
std::unique_ptr<QuotaSystem> MakeSystem(const QuotaInputs& inputs);

}  // namespace nodeledger::koordinator

namespace nodeledger::scheduler_plugins {

extern const std::array<KindSpec, 1> kKinds;
std::unique_ptr<QuotaSystem> MakeSystem(const QuotaInputs& inputs);

}  // namespace nodeledger::scheduler_plugins
