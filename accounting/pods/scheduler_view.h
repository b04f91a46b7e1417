#pragma once

#include <vector>

#include "accounting/snapshot.h"

namespace nodeledger {

// How the NUMA-aware scheduler's cache picks the pods that it fingerprints.
struct SchedulerView {
  bool only_exclusive = false;  // its method with-exclusive-resources
  bool only_running = false;    // its informer mode Shared; the default, Dedicated, takes all but Pending
};

// The pods that the scheduler counts on this node. From podresources where the pod cache failed; empty if both did.
std::vector<PodName> PodsSeenByScheduler(const Snapshot& snapshot, SchedulerView view);

}  // namespace nodeledger
