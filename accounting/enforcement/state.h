#pragma once

// What enforcement is doing on a node.

#include <map>

#include "accounting/enforcement/node_caps.h"

namespace nodeledger {

struct PodEnforcement {
  std::optional<Cap> cap;  // in a dry run, the one that it would have
  bool is_dry_run = false;
  std::optional<Quantity> demand;  // estimated; only for a pod in a budget
  std::string spared;              // why it is never capped, or not now
  bool is_left_alone = false;      // for a fault, which `spared` names

  bool operator==(const PodEnforcement&) const = default;
};

struct NodeEnforcement {
  EnforcementMode mode = EnforcementMode::kOff;
  Status health;                               // fails if enforcement was asked for, but is off
  std::map<std::string, PodEnforcement> pods;  // by the API's UID
};

struct SparingRules {
  std::vector<std::string> system_namespaces = {"kube-system"};  // where a system priority spares a pod
  std::string own_namespace;                                     // where the name nodeledger does
};

}  // namespace nodeledger
