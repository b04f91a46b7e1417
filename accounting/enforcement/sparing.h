#pragma once

#include "accounting/enforcement/state.h"
#include "accounting/pods/pod_ledger.h"

namespace nodeledger {

// Why a pod is never capped, or empty if it can be capped. A tenant cannot exempt a pod just by setting a field.
std::string_view WhySpared(const PodEntry& entry, const SparingRules& rules);

}  // namespace nodeledger
