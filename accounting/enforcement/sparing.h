#pragma once

#include "accounting/enforcement/state.h"
#include "accounting/pods/pod_ledger.h"

namespace nodeledger {

// Why a pod is never capped; empty if it can be. Nothing that a tenant can write by itself spares a pod.
std::string_view WhySpared(const PodEntry& entry, const SparingRules& rules);

}  // namespace nodeledger
