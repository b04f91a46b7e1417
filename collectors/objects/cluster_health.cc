#include "collectors/objects/cluster_health.h"

#include "collectors/objects/core_kinds.h"

namespace nodeledger {

ClusterHealth CheckHealth(ObjectStore::View& view) {
  ClusterHealth health;
  std::optional<ResourceList>& allocatable = view.contents.cluster.quotas.cluster_allocatable;
  if (allocatable && allocatable->empty()) allocatable.reset();
  for (const auto& [kind, watch] : view.health) {
    const bool is_required = kind->presence == KindSpec::Presence::kRequired;
    const bool is_missing = watch.error && watch.error->status() == kube::kNotFound;
    if ((watch.has_listed && !watch.error) || (is_missing && !is_required)) continue;
    health.is_complete = false;
    if (is_required || !watch.error) health.is_usable = false;
    if (kind == &kNodes) allocatable.reset();
    if (watch.error)
      health.status.Update(
          Failure{is_missing ? kube::MissingCrd(std::string(kind->kind)).what() : watch.error->what()});
  }
  return health;
}

}  // namespace nodeledger
