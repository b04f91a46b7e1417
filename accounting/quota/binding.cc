#include "accounting/quota/binding.h"

namespace nodeledger {

Binding Binding::Of(const Pod& pod) {
  return {{pod.priority_class, pod.quota_labels, pod.qos == Qos::kBestEffort, pod.has_deadline,
           pod.has_cross_namespace_affinity},
          pod.name.ns};
}

PodCharge Binding::AsPod() const {
  return {.ns = ns,
          .rare_if_any = std::make_shared<const PodCharge::Rare>(PodCharge::Rare{traits.priority_class, traits.labels}),
          .phase = Phase::kRunning,
          .qos = traits.is_best_effort ? Qos::kBestEffort : Qos::kBurstable,
          .is_scheduled = true,
          .has_deadline = traits.has_deadline,
          .has_cross_namespace_affinity = traits.has_cross_namespace_affinity};
}

}  // namespace nodeledger
