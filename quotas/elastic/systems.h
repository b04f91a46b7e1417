#pragma once
// The two systems whose kind is ElasticQuota.

#include "quotas/elastic/objects.h"
#include "quotas/systems.h"

namespace nodeledger::koordinator {

// The pod label whose value names the pod's quota.
inline constexpr std::string_view kPodLabel = "quota.scheduling.koordinator.sh/name";

QuotaSystemSpec Spec();

}  // namespace nodeledger::koordinator

namespace nodeledger::scheduler_plugins {

QuotaSystemSpec Spec();

}  // namespace nodeledger::scheduler_plugins
