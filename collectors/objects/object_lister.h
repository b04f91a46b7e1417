#pragma once

#include <string>

#include "collectors/objects/cluster_objects.h"
#include "kube/api.h"

namespace nodeledger {

struct ListScope {
  std::string node_name;  // the Node to list, with its pods; empty for none
  bool quotas = true;
  bool admission_defaults = false;  // RuntimeClasses and LimitRanges
};

// Lists what one-shot commands need, once. A quota system whose CRDs are not installed is not a failure.
// Each list can fail without failing the others. The pods of the whole cluster are listed only if there are quotas.
ClusterObjects ListClusterObjects(kube::Api& api, const ListScope& scope, const ObjectTap& tap);

}  // namespace nodeledger
