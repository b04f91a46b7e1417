#pragma once

#include <string>

#include "collectors/objects/object_set.h"
#include "kube/api_client.h"

namespace nodeledger {

kube::Collection PodsOfNode(const std::string& node_name);
kube::Collection NodeNamed(const std::string& node_name);

// Lists what one-shot commands need, once. With an empty `node_name`, that is the quotas alone. A quota system that is
// not installed is simply absent. Each list fails by itself; the cluster's pods are listed only if there are quotas.
ClusterObjects ListClusterObjects(kube::ApiClient& client, const std::string& node_name);

}  // namespace nodeledger
