#include "accounting/pods/scheduler_view.h"

#include <algorithm>

namespace nodeledger {
namespace {

// Copies the scheduler's own test, which ignores the kubelet's policies.
bool AsksForExclusiveResources(const Pod& pod) {
  for (const Container& container : pod.containers) {
    for (const auto& [name, amount] : container.spec.requests) {
      if (IsExtendedResource(name)) return true;
      if (pod.qos != Qos::kGuaranteed || amount.IsZero()) continue;
      if (name == kCpu ? amount.IsWhole() : IsAnyMemory(name)) return true;
    }
  }
  return false;
}

bool HoldsExclusiveResources(const ListedPod& pod) {
  return std::ranges::any_of(pod.allocation, [](const auto& container) { return !container.second.empty(); });
}

}  // namespace

bool SchedulerView::Sees(const Pod& pod) const {
  const bool is_relevant = only_running ? pod.phase == Phase::kRunning : pod.phase != Phase::kPending;
  return is_relevant && (!only_exclusive || AsksForExclusiveResources(pod));
}

std::vector<const PodName*> PodsSeenByScheduler(const Snapshot& snapshot, SchedulerView view) {
  std::vector<const PodName*> names;
  if (snapshot.pods) {
    names.reserve(snapshot.pods->size());
    for (const auto& pod : *snapshot.pods) {
      if (view.Sees(*pod)) names.push_back(&pod->name);
    }
  } else if (snapshot.kubelet.pod_resources) {
    for (const ListedPod& pod : snapshot.kubelet.pod_resources->pods) {
      if (!view.only_exclusive || HoldsExclusiveResources(pod)) names.push_back(&pod.name);
    }
  }
  return names;
}

}  // namespace nodeledger
