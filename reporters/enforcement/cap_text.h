#pragma once

#include "accounting/enforcement/node_caps.h"

namespace nodeledger {

inline std::string CapReason(const Cap& cap) {
  return "the pods under " + cap.quota + " want more CPU than its ceiling";
}

inline std::string DescribeCap(const Cap& cap, bool is_dry_run) {
  return (is_dry_run ? "its CPU would be capped at " : "its CPU is capped at ") + cap.cpu.ToString() +
         " for now, because " + CapReason(cap);
}

}  // namespace nodeledger
