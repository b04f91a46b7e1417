#include "accounting/kubelet/pinning.h"

#include <algorithm>

#include "accounting/pods/pod_cost.h"

namespace nodeledger {
namespace {

void ExplainClass(const Pod& pod, Pinning& pinning) {
  std::string causes;
  for (const Container& container : pod.containers) {
    for (const std::string name : {kCpu, kMemory}) {
      const Quantity limit = container.spec.limits.OrZero(name);
      const Quantity request = container.spec.requests.OrZero(name);
      if (!limit.IsZero() && limit == request) continue;
      causes.append(causes.empty() ? "" : ", and ").append(container.name);
      causes += limit.IsZero() ? " has no " + name + " limit" : " requests less " + name + " than its limit";
      pinning.cures.push_back(limit.IsZero()
                                  ? "give " + container.name + " a " + name + " limit, with an equal request"
                                  : "raise the " + name + " request of " + container.name + " to " + limit.ToString());
    }
  }
  const Quantity cpus = EffectiveResources(pod).requests.OrZero(kCpu);
  std::string effect =
      cpus == Quantity::Units(1) ? "its 1 CPU comes from" : "its " + cpus.ToString() + " CPUs come from";
  if (cpus.IsZero()) effect = "it runs in";
  pinning.why.push_back(std::string(ToString(pod.qos)) + (causes.empty() ? "" : ", because " + causes) + "; so " +
                        effect + " the shared pool, and `available` does not move.");
}

void ExplainContainers(const Pod& pod, bool pins_cpus, Pinning& pinning) {
  for (const Container& container : pod.containers) {
    const Quantity cpus = std::max(container.spec.requests.OrZero(kCpu), container.spec.limits.OrZero(kCpu));
    if (!cpus.IsWhole() && container.role != Container::Role::kInit) {
      pinning.cures.push_back("give " + container.name + " a whole number of CPUs, such as " +
                              cpus.RoundedUpTo(Quantity::Units(1)).ToString());
    }
    if (!pins_cpus) continue;
    if (!cpus.IsWhole()) {
      pinning.why.push_back(container.name + " asks for " + cpus.ToString() +
                            ", which is not a whole number of CPUs, so it runs in the shared pool.");
    } else {
      pinning.why.push_back(
          container.name + " asks for whole CPUs, so it gets " + cpus.ToString() + " of its own" +
          (container.role == Container::Role::kInit ? ", and the pod keeps them after it has finished." : "."));
    }
  }
}

}  // namespace

Pinning ExplainPinning(const Pod& pod, const std::optional<Managers>& managers) {
  Pinning pinning;
  const Managers on = managers.value_or(Managers{true, true});
  if (pod.pod_level != Resources()) {
    pinning.why.emplace_back("It sets pod-level resources, and the kubelet never pins such a pod.");
    pinning.cures.emplace_back("move spec.resources to the containers, with limits equal to requests");
  } else if (pod.qos != Qos::kGuaranteed) {
    ExplainClass(pod, pinning);
  } else {
    pinning.why.emplace_back(on.memory
                                 ? "Guaranteed, so its memory is pinned."
                                 : "Guaranteed, but the kubelet's memory manager is off, so its memory is not pinned.");
  }
  ExplainContainers(pod, on.cpu && CanBePinned(pod), pinning);
  if (!on.cpu) {
    pinning.why.emplace_back("The kubelet's CPU manager is off, so no pod on its node gets CPUs of its own.");
    pinning.cures.emplace_back("set the kubelet's cpuManagerPolicy to static");
  }
  if (!managers)
    pinning.why.emplace_back(
        "Whether its node's CPU and memory managers are on is unknown; this answer assumes that they are.");
  return pinning;
}

}  // namespace nodeledger
