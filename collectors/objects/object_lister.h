#pragma once

#include <string>

#include "collectors/objects/cluster_objects.h"
#include "kube/api.h"

namespace nodeledger {

struct ListScope {
  std::string node_name;  // empty for no Node, and none of its pods
  bool quotas = true;
  bool admission_defaults = false;  // RuntimeClasses and LimitRanges
};

// Lists what one-shot commands need, once. A quota system that is not installed is simply absent. Each list fails by
// itself; the cluster's pods are listed only if there are quotas.
ClusterObjects ListClusterObjects(kube::Api& api, const ListScope& scope, const ObjectTap& tap);

}  // namespace nodeledger
