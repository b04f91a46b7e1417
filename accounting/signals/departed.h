#pragma once

#include "accounting/signals/node_tracker.h"

namespace nodeledger {

// The reading of a pod that has ended or was deleted, but still counts as use: see PodReading::OutlivesPod.
struct DepartedPod {
  const NodeUsage* node;
  const PodReading* reading;  // both point into the ClusterSnapshot
};

// Takes only fresh reports. The pods of one node are adjacent.
std::vector<DepartedPod> FindDepartedPods(const ClusterSnapshot& cluster, const NodeTracker& nodes);

}  // namespace nodeledger
