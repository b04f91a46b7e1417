#pragma once

// The kubelet's rules on which pods get CPUs and memory of their own.

#include "accounting/zones/zones.h"

namespace nodeledger {

// True if the memory manager, when on, pins this pod's memory. The CPU manager also needs AsksForOwnCpus.
inline bool CanBePinned(const Pod& pod) { return pod.qos == Qos::kGuaranteed && pod.pod_level == Resources(); }
inline bool AsksForOwnCpus(const Pod& pod, const Container& container) {
  const Quantity cpus = container.spec.requests.OrZero(kCpu);
  return CanBePinned(pod) && cpus.IsWhole() && !cpus.IsZero();
}

struct Pinning {
  std::vector<std::string> why;
  std::vector<std::string> cures;  // the changes that would pin the rest of the pod; empty if none is needed
};

// Explains what the kubelet pins of the pod, and why. `managers` is empty if it is unknown which managers are on.
Pinning ExplainPinning(const Pod& pod, const std::optional<Managers>& managers);

}  // namespace nodeledger
