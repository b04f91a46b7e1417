#pragma once

#include <vector>

#include "accounting/finding.h"
#include "accounting/pods/pod_ledger.h"

namespace nodeledger {

// Finds pods whose cgroups disagree with their spec or with the kubelet's allocation. Any such finding can be true for
// a moment while the kubelet catches up, so the caller reports only those that last.
Findings CheckPods(const Snapshot& snapshot, const std::vector<PodEntry>& pods);

}  // namespace nodeledger
