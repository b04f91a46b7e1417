#pragma once

// Models of the kubelet's CPU, memory and device managers, as of Kubernetes 1.34, while they admit one pod.
// Later containers can reuse what an init container was given, and must then go where that is.

#include <algorithm>
#include <memory>

#include "accounting/kubelet/admission/hints.h"
#include "accounting/kubelet/node_state.h"
#include "accounting/pods/pod_cost.h"

namespace nodeledger {

// A manager cannot give what is asked.
struct Shortage {
  std::string resource;
  std::string why;  // empty if there is simply too little
};

class ResourceManager {
 public:
  ResourceManager() = default;
  ResourceManager(const ResourceManager&) = delete;
  ResourceManager& operator=(const ResourceManager&) = delete;
  virtual ~ResourceManager() = default;

  // The part of a container's resources that it hands out.
  [[nodiscard]] virtual ResourceList Asked(const Container& container) const = 0;

  // What it aligns in the pod scope.
  [[nodiscard]] virtual ResourceList AskedByPod(const Pod& pod) const {
    return AggregateContainers(pod, [this](const Container& container) { return Asked(container); });
  }

  // `asked` is that of one container, or of a pod. It is not empty.
  [[nodiscard]] virtual std::vector<HintList> Hints(const ResourceList& asked) const = 0;
  virtual std::optional<Shortage> Allocate(const ResourceList& asked, Container::Role role, const Hint& hint,
                                           Allocation& into) = 0;

  // Records in `state` what it has allocated.
  virtual void Commit(ManagerState& state) const = 0;

  // What the next container could have of a resource in a zone, reuse included.
  [[nodiscard]] virtual Quantity FreeIn(int zone, const std::string& resource) const = 0;

  // Why it would not put `asked` in one zone that has the room; empty if it would.
  [[nodiscard]] virtual std::string WhyNotIn(int zone, const ResourceList& asked) const = 0;

  // It has made a choice between zones that the kubelet makes at random, and that bears on `asked`.
  [[nodiscard]] virtual bool IsGuessing(const ResourceList& /*asked*/) const { return false; }
};

// The arguments must outlive the result.
std::unique_ptr<ResourceManager> ModelCpuManager(const ManagerState& state, const Pod& pod);
std::unique_ptr<ResourceManager> ModelMemoryManager(const ManagerState& state, const Pod& pod);
std::unique_ptr<ResourceManager> ModelDeviceManager(const ManagerState& state);

// The amount as a count. One beyond any machine stays so.
inline std::size_t CountOf(Quantity amount) {
  return static_cast<std::size_t>(std::min<Int128>(amount.StepsOf(Quantity::Units(1)), INT64_MAX));
}

}  // namespace nodeledger
