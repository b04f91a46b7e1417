#include "accounting/quota/objects.h"

#include <algorithm>

#include "accounting/pod_cost.h"

namespace nodeledger {
namespace {

// No overhead and no pod-level resources, and a sidecar is just another init container.
ResourceList PlainRequests(const Pod& pod) {
  ResourceList apps;
  ResourceList largest_init;
  for (const Container& container : pod.containers) {
    if (container.role == Container::Role::kApp) {
      apps += container.spec.requests;
    } else {
      largest_init.RaiseTo(container.spec.requests);
    }
  }
  apps.RaiseTo(largest_init);
  return apps;
}

}  // namespace

PodCharge ChargeOf(const Pod& pod) {
  PodCharge charge{.name = pod.name,
                   .priority_class = pod.priority_class,
                   .quota_label = pod.quota_label,
                   .cost = EffectiveResources(pod),
                   .charged_until = pod.charged_until,
                   .phase = pod.phase,
                   .qos = pod.qos,
                   .is_bound = !pod.node.empty(),
                   .has_deadline = pod.has_deadline,
                   .has_cross_namespace_affinity = pod.has_cross_namespace_affinity};
  const auto if_different = [&charge](ResourceList requests) {
    return requests == charge.cost.requests ? std::nullopt : std::optional(std::move(requests));
  };
  charge.spec_requests = if_different(PodRequests(pod, [](const Container& c) { return c.spec.requests; }));
  charge.plain_requests = if_different(PlainRequests(pod));
  return charge;
}

}  // namespace nodeledger
