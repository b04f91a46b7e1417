#pragma once

// What enforcement is doing on a node.

#include <map>

#include "accounting/enforcement/node_caps.h"

namespace nodeledger {

struct PodEnforcement {
  std::optional<Cap> cap;  // in a dry run, the cap that the pod would have
  bool is_dry_run = false;
  std::optional<Quantity> demand;  // estimated; only for a pod in a budget
  std::string spared;              // why the pod is not capped, permanently or for now
  bool is_left_alone = false;      // capping is paused after a fault, which `spared` describes

  bool operator==(const PodEnforcement&) const = default;
};

struct NodeEnforcement {
  EnforcementMode mode = EnforcementMode::kOff;
  Status health;                               // an error if enforcement was requested but is off
  std::map<std::string, PodEnforcement> pods;  // by the pod's UID in the API server
};

struct SparingRules {
  // Pods with a system PriorityClass are spared only in these namespaces.
  std::vector<std::string> system_namespaces = {"kube-system"};
  // Pods labelled app.kubernetes.io/name=nodeledger are spared only in this namespace.
  std::string own_namespace;
};

}  // namespace nodeledger
