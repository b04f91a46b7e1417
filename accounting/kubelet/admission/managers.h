#pragma once

// Models of the kubelet's CPU, memory and device managers while they admit one pod.
// A later container can reuse what an init container was given, and is then tied to the zones of those resources.

#include <algorithm>
#include <memory>

#include "accounting/kubelet/admission/hints.h"
#include "accounting/kubelet/admission_state.h"
#include "accounting/pods/pod_cost.h"

namespace nodeledger {

// Why a manager cannot allocate what a container asks for.
struct Shortage {
  std::string resource;
  std::string why;  // empty if there is simply too little
  bool depends_on_zones = true;
};

class ResourceManager {
 public:
  ResourceManager() = default;
  ResourceManager(const ResourceManager&) = delete;
  ResourceManager& operator=(const ResourceManager&) = delete;
  virtual ~ResourceManager() = default;

  // The part of a container's resources that this manager allocates.
  [[nodiscard]] virtual ResourceList Asked(const Container& container) const = 0;

  // What this manager aligns for the whole pod, when the topology manager's scope is `pod`.
  [[nodiscard]] virtual ResourceList AskedByPod(const Pod& pod) const {
    return AggregateContainers(pod, [this](const Container& container) { return Asked(container); });
  }

  // This manager's part of PinnedPool. The pool is allocated like a container, and its containers then from it.
  [[nodiscard]] virtual ResourceList AskedAsPool() const { return {}; }
  // `left` is the pool, less the CPUs of the containers that run beside this one.
  virtual void AllocateFromPool(const ResourceList& /*asked*/, const Allocation& /*left*/, Allocation& /*into*/) const {
  }

  // `asked` comes from one of the Asked functions, and must not be empty.
  [[nodiscard]] virtual std::vector<HintList> Hints(const ResourceList& asked) const = 0;
  virtual std::optional<Shortage> Allocate(const ResourceList& asked, Container::Role role, const Hint& hint,
                                           Allocation& into) = 0;

  // Records this manager's allocations in `state`.
  virtual void Commit(ManagerState& state) const = 0;

  // How much of a resource the next container could get in a zone, including what it can reuse from init containers.
  [[nodiscard]] virtual Quantity FreeIn(int zone, const std::string& resource) const = 0;

  // Why this manager would not put `asked` in `zone` even if the zone has room. Empty if it would.
  [[nodiscard]] virtual std::string WhyNotIn(int zone, const ResourceList& asked) const = 0;

  // Why Hints or Allocate could be wrong about `asked`. Empty if they are not.
  [[nodiscard]] virtual std::string WhyUnsure(const ResourceList& /*asked*/) const { return ""; }
  // Why the kubelet might not prefer a hint that we do. Empty if it would.
  [[nodiscard]] virtual std::string WhyUnsureOfPreference(const ResourceList& /*asked*/) const { return ""; }
};

// The arguments must outlive the result.
std::unique_ptr<ResourceManager> ModelCpuManager(const ManagerState& state, const Pod& pod, Effort& effort);
std::unique_ptr<ResourceManager> ModelMemoryManager(const ManagerState& state, const Pod& pod, Effort& effort);
std::unique_ptr<ResourceManager> ModelDeviceManager(const ManagerState& state, const Pod& pod, Effort& effort);

// The amount in whole units, rounded up. A huge amount is clamped, so that it cannot wrap around and seem to fit.
inline std::size_t CountOf(Quantity amount) {
  return static_cast<std::size_t>(std::min<Int128>(amount.StepsOf(Quantity::Units(1)), INT64_MAX));
}

}  // namespace nodeledger
