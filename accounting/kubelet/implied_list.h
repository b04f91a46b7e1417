#pragma once

#include "accounting/kubelet/holdings.h"

// On most nodes, podresources' List says only what the checkpoints and the pod cache imply. A scan can then skip the
// call, and publish an admission sooner. The kubelet next updates the pod's status, and that scan calls List again.

namespace nodeledger {

// What List would show of a cached pod that has not ended: its checkpoint entries, without those of init containers.
PodAllocation ImpliedListing(const Holder& holder);

// True if the kubelet has pinned a container's CPUs, and has yet to pin its memory.
bool IsHalfAdmitted(const KubeletState& kubelet, const std::vector<Holding>& holdings);

// True if every source is sound, and List has added nothing to the others.
bool IsListImplied(const Snapshot& snapshot, const std::vector<Holding>& holdings);

// True if `now` has the very pods of `before`, in the same order, and any others are new to the kubelet.
bool HasOnlyGainedUnstartedPods(const PodList& before, const PodList& now);

}  // namespace nodeledger
