#pragma once

// The kubelet's rules on which pods get CPUs and memory of their own.

#include "accounting/zones/zones.h"

namespace nodeledger {

// Where a manager is on, it pins such a pod's memory, and the CPUs of each container that asks for its own.
inline bool CanBePinned(const Pod& pod) { return pod.qos == Qos::kGuaranteed && pod.pod_level == Resources(); }
inline bool AsksForOwnCpus(const Pod& pod, const Container& container) {
  const Quantity cpus = container.spec.requests.OrZero(kCpu);
  return CanBePinned(pod) && cpus.IsWhole() && !cpus.IsZero();
}

struct Pinning {
  std::vector<std::string> why;
  std::vector<std::string> cures;  // all that it takes to pin the rest; empty if nothing is left
};

// `managers` is empty where they are unknown.
Pinning ExplainPinning(const Pod& pod, const std::optional<Managers>& managers);

}  // namespace nodeledger
