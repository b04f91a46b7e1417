#include "accounting/quota/pod_charge.h"

#include <algorithm>
#include <tuple>

#include "accounting/pods/pod_cost.h"

namespace nodeledger {
namespace {

// Ignores overhead and pod-level resources, and counts a sidecar as an ordinary init container.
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

const PodCharge::Rare& PodCharge::rare() const {
  static const Rare kNone;
  return rare_if_any ? *rare_if_any : kNone;
}

bool PodCharge::operator==(const PodCharge& other) const {
  const auto fields = [](const PodCharge& pod) {
    return std::tie(pod.phase, pod.is_scheduled, pod.ns, pod.name, pod.rare(), pod.charged_until, pod.qos,
                    pod.has_deadline, pod.has_cross_namespace_affinity, pod.requests, pod.limits);
  };
  return fields(*this) == fields(other);
}

PodCharge ChargeOf(const Pod& pod) {
  const Resources cost = EffectiveResources(pod);
  const auto if_different = [&cost](ResourceList requests) {
    return requests == cost.requests ? std::nullopt : std::optional(std::move(requests));
  };
  PodCharge::Rare rare{pod.priority_class,
                       pod.quota_labels,
                       pod.overhead,
                       if_different(PodRequests(pod, [](const Container& c) { return c.spec.requests; })),
                       if_different(PlainRequests(pod)),
                       ResizeExcess(pod),
                       pod.runtime_class};
  return {.ns = pod.name.ns,
          .name = pod.name.name,
          .requests = cost.requests,
          .limits = cost.limits,
          .rare_if_any = rare == PodCharge::Rare() ? nullptr : std::make_shared<const PodCharge::Rare>(std::move(rare)),
          .charged_until = pod.charged_until.value_or(WallTime::max()),
          .phase = pod.phase,
          .qos = pod.qos,
          .is_scheduled = !pod.node.empty(),
          .has_deadline = pod.has_deadline,
          .has_cross_namespace_affinity = pod.has_cross_namespace_affinity};
}

}  // namespace nodeledger
