#pragma once

#include "accounting/signals/cluster.h"
#include "support/json.h"

namespace nodeledger {

inline constexpr std::size_t kMostPodsInReport = 2000;

// If the report is malformed or has implausible values, the result's `report` holds the failure.
NodeUsage DecodeNodeUsage(JsonView object);

}  // namespace nodeledger
