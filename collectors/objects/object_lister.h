#pragma once

#include <set>
#include <string>

#include "accounting/quota/binding.h"
#include "collectors/objects/cluster_objects.h"
#include "collectors/objects/object_source.h"

namespace nodeledger {

// What some new pods could need of DRA.
struct ClaimScope {
  std::set<std::string> namespaces;  // of the pods that have claims
  std::set<std::string> resources;   // that a DeviceClass could serve
  bool has_own_classes = false;      // they come with DeviceClasses that the cluster may lack

  [[nodiscard]] bool empty() const { return namespaces.empty() && resources.empty(); }
};

struct ListScope {
  std::string node_name;  // the Node to list, with its pods; empty for none
  bool quotas = true;
  bool admission_defaults = false;  // the kinds that shape pods
  // If not empty, only the quotas of such pods and of their namespaces need to be right. Then the only pods listed are
  // those that can count against these quotas or their relatives.
  std::set<Binding> quotas_of;
  std::span<const HeldObject> laid_over;
  bool devices_of_node = false;
  ClaimScope claims;
  bool pods_without_quotas = false;  // list the pods of those namespaces even if there are no quotas
};

// For ListScope::quotas_of. An empty `ns` stands for all.
inline std::set<Binding> PodsOfNamespace(const std::string& ns) {
  return ns.empty() ? std::set<Binding>() : std::set<Binding>{{.ns = ns}};
}

// Lists what one-shot commands need, once. A quota system whose CRDs are not installed is not a failure.
// Each list can fail without failing the others. The pods of the whole cluster are listed only if there are quotas.
ClusterObjects ListClusterObjects(ObjectSource& source, const ListScope& scope, const ObjectTap& tap);

}  // namespace nodeledger
