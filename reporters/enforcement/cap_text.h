#pragma once

#include "accounting/enforcement/node_caps.h"
#include "accounting/values/resource_list.h"

namespace nodeledger {

// Reasons and messages for the Events on a capped pod.
inline constexpr const char* kCappedReason = "CpuCapped";
inline constexpr const char* kCapLiftedReason = "CpuCapLifted";
inline constexpr const char* kCapLiftedMessage = "its CPU is no longer capped";

inline std::string CapReason(const Cap& cap) {
  return "the pods under " + cap.quota + " want more CPU than its ceiling";
}

inline std::string DescribeCap(const Cap& cap, bool is_dry_run) {
  return (is_dry_run ? "its CPU would be capped at " : "its CPU is capped at ") + NearestMilli(cap.cpu).ToString() +
         " for now, because " + CapReason(cap);
}

}  // namespace nodeledger
