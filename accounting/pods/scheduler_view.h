#pragma once

#include <vector>

#include "accounting/snapshot.h"

namespace nodeledger {

// How the NUMA-aware scheduler's cache picks the pods that it fingerprints.
struct SchedulerView {
  bool only_exclusive = false;  // the scheduler's resync method is with-exclusive-resources
  bool only_running = false;    // its informer mode is Shared; the default, Dedicated, takes all but Pending pods

  [[nodiscard]] bool Sees(const Pod& pod) const;
};

// The pods that the scheduler counts on this node. Falls back to podresources if the pod cache failed, and is empty if
// both failed. The names are the snapshot's.
std::vector<const PodName*> PodsSeenByScheduler(const Snapshot& snapshot, SchedulerView view);

}  // namespace nodeledger
