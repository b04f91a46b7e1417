#pragma once

#include <vector>

#include "accounting/finding.h"
#include "accounting/pods/pod_ledger.h"

namespace nodeledger {

// Where the kernel's view of a pod disagrees with its spec or with the kubelet's allocation. Each of these can be
// true for a moment while the kubelet catches up, so the caller reports only those that last.
Findings CheckPods(const Snapshot& snapshot, const std::vector<PodEntry>& pods);

}  // namespace nodeledger
