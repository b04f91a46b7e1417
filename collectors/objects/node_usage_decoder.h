#pragma once

#include "accounting/signals/cluster.h"
#include "support/json.h"

namespace nodeledger {

inline constexpr std::size_t kMostPodsInReport = 2000;

// Whatever is wrong with the report, or beyond belief in it, becomes the failure of `report`.
NodeUsage DecodeNodeUsage(JsonView object);

}  // namespace nodeledger
