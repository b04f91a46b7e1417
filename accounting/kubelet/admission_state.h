#pragma once
// All that admission needs to know of a node. These are plain values, so they can describe any node.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "accounting/kubelet/rules.h"
#include "accounting/zones/zones.h"

namespace nodeledger {

// The kubelet's CPU, memory and device managers.
struct ManagerState {
  Topology topology;
  KubeletConfig config;
  KubeletRules rules;
  Managers active;
  Allocation allocatable;
  Taken held;
  std::map<int, ZoneSet> memory_groups;    // for each zone with pinned memory, the zones that it is tied to
  std::set<std::string> guessed_devices;   // resources for which `held` guesses at the kubelet's choice of devices
  std::set<std::string> partly_unhealthy;  // resources with unhealthy devices that no pod holds
  Status completeness;  // fails if `config` is unknown, or something may be held that `held` does not show
};

// A pod that is on the node already, or several that are counted as one.
struct Resident {
  std::optional<PodName> name;
  std::string label;  // for messages
  PodAllocation held;
  ResourceList requests;  // "pods" included; empty if the pod has ended, or its spec is unknown
  bool may_have_ended = false;
};

struct AdmissionState {
  Result<ManagerState> managers;
  Result<ResourceList> allocatable;  // the Node's allocatable; also fails if the node's pods are unknown
  std::vector<Resident> pods;
  ResourceList requested;  // by all of `pods`
  KubeletRules rules;      // also known if `managers` is not
};

}  // namespace nodeledger
