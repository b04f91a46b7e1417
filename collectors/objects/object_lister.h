#pragma once

#include <string>

#include "collectors/objects/object_set.h"
#include "kube/api_client.h"

namespace nodeledger {

kube::Collection PodsOfNode(const std::string& node_name);
kube::Collection NodeNamed(const std::string& node_name);

struct ListScope {
  std::string node_name;  // empty for no Node, and none of its pods
  bool quotas = true;
  bool admission_defaults = false;  // RuntimeClasses and LimitRanges
};

// Lists what one-shot commands need, once. A quota system that is not installed is simply absent. Each list fails by
// itself; the cluster's pods are listed only if there are quotas.
ClusterObjects ListClusterObjects(kube::ApiClient& client, const ListScope& scope, const ObjectTap& tap);

}  // namespace nodeledger
