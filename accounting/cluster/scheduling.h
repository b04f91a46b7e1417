#pragma once

// The scheduler's rules that need only the pod and the Node.

#include <optional>
#include <string>
#include <vector>

#include "accounting/cluster/label_selector.h"
#include "accounting/kubelet/admission/verdict.h"
#include "accounting/kubelet/rules.h"
#include "accounting/pods/pod.h"

namespace nodeledger {

struct Taint {
  std::string key;
  std::string value;
  std::string effect;

  bool operator==(const Taint&) const = default;
};

struct Toleration {
  std::string key;                   // empty for every key
  std::optional<std::string> value;  // empty for the operator Exists
  std::string effect;                // empty for every effect

  bool operator==(const Toleration&) const = default;
};

// Where a pod may run.
struct Constraints {
  std::string node_name;  // if set, the pod passes the scheduler by, and only the kubelet's checks apply
  LabelSelector node_selector;
  std::optional<std::vector<LabelSelector>> node_affinity;  // one of the terms must hold
  std::vector<Toleration> tolerations;
  std::string why_one_per_node;         // empty if a node can have several replicas
  std::vector<std::string> not_judged;  // its other constraints, in words

  bool operator==(const Constraints&) const = default;
};

// The parts of a Node that the scheduler looks at.
struct NodeListing {
  std::string name;
  std::string uid;
  LabelSet labels;
  std::vector<Taint> taints;
  bool is_cordoned = false;
  Status readiness;
  ResourceList allocatable;
  std::optional<KubeletVersion> kubelet_version;
  std::vector<std::string> pressures;  // the conditions that are true, such as DiskPressure
};

// Leaves the node's readiness to the caller. `requests` is the pod's.
Fit CheckScheduling(const Constraints& pod, const ResourceList& requests, const NodeListing& node);

// Under pressure, the kubelet refuses pods that it would soon have to evict.
Fit CheckPressure(const Pod& pod, const Constraints& constraints, const NodeListing& node);

}  // namespace nodeledger
