#include "accounting/kubelet/admission/placement.h"

#include <algorithm>

#include "accounting/kubelet/admission/managers.h"
#include "accounting/kubelet/pinning.h"

namespace nodeledger {
namespace {

Quantity HeldIn(const PodAllocation& held, const NumaNode& zone, const std::string& resource) {
  if (resource == kCpu) return Quantity::Count((CpusOf(held) & zone.cpus).size());
  Quantity amount;
  for (const MemoryBlock& block : MemoryOf(held)) {
    if (block.type == resource && block.zones.Contains(zone.id)) amount += Quantity::Bytes(block.bytes);
  }
  for (const auto& [id, zones] : DevicesOf(held)) {
    if (id.resource == resource && zones.contains(zone.id)) amount += Quantity::Units(1);
  }
  return amount;
}

// The containers that ask a pool for nothing share what the others leave. Names one that would get nothing.
std::optional<std::string> StarvedInPool(const Pod& pod, const ResourceManager& manager) {
  const ResourceList pool = manager.AskedAsPool();
  ResourceList given;
  const auto is_used_up = [&] {
    return std::ranges::any_of(pool, [&given](const auto& all) { return given.OrZero(all.name) >= all.amount; });
  };
  std::optional<std::string> sharing;
  for (const Container& container : pod.containers) {
    const ResourceList asked = manager.Asked(container);
    if (container.role == Container::Role::kInit) {
      if (asked.empty() && is_used_up()) return container.name;
    } else if (asked.empty()) {
      sharing = container.name;
    } else {
      given += asked;
    }
  }
  return is_used_up() ? sharing : std::nullopt;
}

class TopologyManager {
 public:
  TopologyManager(const AdmissionState& node, const Pod& pod, const Audience& audience, Effort& effort)
      : node_(node), state_(*node.managers), config_(state_.config), pod_(pod), audience_(audience), effort_(effort) {
    managers_.push_back(ModelDeviceManager(state_, pod, effort));
    managers_.push_back(ModelCpuManager(state_, pod, effort));
    managers_.push_back(ModelMemoryManager(state_, pod, effort));
  }

  Fit Run(ManagerState* next) && {
    if (!state_.completeness && CouldAskAnything()) {
      fit_.MarkUnknown(audience_.DescribeFault(state_.completeness.error()));
    } else if (!AdmitContainers()) {
      fit_.placement.clear();
    } else if (next != nullptr) {
      for (const auto& manager : managers_) manager->Commit(*next);
    }
    return std::move(fit_);
  }

 private:
  using Asks = std::vector<ResourceList>;  // one for each manager

  template <typename Ask>
  [[nodiscard]] Asks AskEach(const Ask& ask) const {
    Asks asks;
    asks.reserve(managers_.size());
    for (const auto& manager : managers_) asks.push_back(ask(*manager));
    return asks;
  }

  static bool IsNothing(const Asks& asks) { return std::ranges::all_of(asks, &ResourceList::empty); }

  // Holds even if the feature gates are unknown.
  [[nodiscard]] bool CouldAskAnything() const {
    const auto asks = [this](const Container& container) {
      return !IsNothing(AskEach([&container](const ResourceManager& manager) { return manager.Asked(container); }));
    };
    return std::ranges::any_of(pod_.containers, asks) ||
           (pod_.qos == Qos::kGuaranteed && pod_.pod_level != Resources() &&
            (state_.active.cpu || state_.active.memory));
  }

  bool AdmitContainers() {
    const bool as_one = AlignsWholePods(config_);
    std::optional<Hint> hint;
    Allocation left_in_pool;
    if (as_one) {
      hint = Align("the pod", AskEach([this](const ResourceManager& manager) {
                     ResourceList pool = manager.AskedAsPool();
                     return pool.empty() ? manager.AskedByPod(pod_) : pool;
                   }));
      if (!hint || !AllocatePool(*hint, left_in_pool)) return false;
    }
    for (const Container& container : pod_.containers) {
      const std::string who = "container " + container.name;
      Asks asks = AskEach([&container](const ResourceManager& manager) { return manager.Asked(container); });
      if (!as_one) hint = Align(who, asks);
      Allocation allocation;
      if (!left_in_pool.empty()) TakeFromPool(container, asks, left_in_pool, allocation);
      if (!hint || !Allocate(who, asks, container.role, *hint, allocation)) return false;
      fit_.placement.emplace_back(container.name, std::move(allocation));
    }
    return true;
  }

  bool AllocatePool(const Hint& hint, Allocation& pool) {
    const Asks asks = AskEach([](const ResourceManager& manager) { return manager.AskedAsPool(); });
    if (IsNothing(asks)) return true;
    for (const auto& manager : managers_) {
      if (const std::optional<std::string> starved = StarvedInPool(pod_, *manager)) {
        Refuse("its pinned containers leave container " + *starved + " nothing of the pod's " +
                   Describe({manager->AskedAsPool()}) + " (EmptyPodSharedPoolError)",
               {});
        return false;
      }
    }
    if (!Allocate("the pod", asks, Container::Role::kApp, hint, pool)) return false;
    fit_.placement.emplace_back(kPodLevelPool, pool);
    return true;
  }

  // Serves the asks of the managers that have a pool, and clears them.
  void TakeFromPool(const Container& container, Asks& asks, Allocation& left, Allocation& into) const {
    for (std::size_t i = 0; i < managers_.size(); ++i) {
      if (!managers_[i]->AskedAsPool().empty()) managers_[i]->AllocateFromPool(std::exchange(asks[i], {}), left, into);
    }
    if (container.role != Container::Role::kInit) left.cpus = left.cpus - into.cpus;
  }

  // Leaves the verdict open if there is a reason.
  bool IsSure(const std::string& why_not) {
    if (!why_not.empty()) fit_.MarkUnknown(why_not);
    return why_not.empty();
  }

  std::optional<Hint> Align(const std::string& who, const Asks& asks) {
    const bool aligns = config_.topology_policy != "none" && !IsNothing(asks);
    if (aligns && !config_.unknown_topology_options.empty()) {
      fit_.MarkUnknown("the kubelet's option " + config_.unknown_topology_options.front() + " is not modelled");
      return std::nullopt;
    }
    std::vector<HintList> lists;
    for (std::size_t i = 0; i < managers_.size(); ++i) {
      if (asks[i].empty()) continue;
      if (!IsSure(managers_[i]->WhyUnsure(asks[i]))) return std::nullopt;
      if (aligns) std::ranges::move(managers_[i]->Hints(asks[i]), std::back_inserter(lists));
    }
    if (!aligns) return Hint();
    std::optional<Hint> hint = MergeHints(state_, lists, effort_);
    if (!hint) {
      const bool needs_one = config_.topology_policy == "single-numa-node";
      Refuse(who + " needs " + Describe(asks) +
                 (needs_one ? " in one zone" : " in the same zones, using the fewest zones possible for each") + " (" +
                 config_.topology_policy + ')',
             asks);
    }
    for (std::size_t i = 0; hint && hint->is_preferred && i < managers_.size(); ++i) {
      if (!IsSure(managers_[i]->WhyUnsureOfPreference(asks[i]))) return std::nullopt;
    }
    return hint;
  }

  bool Allocate(const std::string& who, const Asks& asks, Container::Role role, const Hint& hint, Allocation& into) {
    for (std::size_t i = 0; i < managers_.size(); ++i) {
      const auto shortage = asks[i].empty() ? std::nullopt : managers_[i]->Allocate(asks[i], role, hint, into);
      if (!shortage) continue;
      Asks unmet(asks.size());
      unmet[i] = asks[i];
      const std::string need = who + " needs " + Describe(unmet);
      const bool is_placed = hint.zones && hint.zones != state_.topology.AllZones();
      const std::string where = is_placed ? " in zone " + hint.zones->ToString() : "";
      Refuse(shortage->why.empty() ? need + where + ", which the kubelet cannot give" : need + ", but " + shortage->why,
             shortage->depends_on_zones ? unmet : Asks());
      return false;
    }
    return true;
  }

  static std::string Describe(const Asks& asks) {
    std::string text;
    for (const ResourceList& asked : asks) {
      for (const auto& [name, amount] : asked)
        text.append(text.empty() ? "" : ", ").append(amount.ToString()).append(" ").append(name);
    }
    return text;
  }

  void Refuse(std::string reason, const Asks& asks) {
    fit_.Refuse(Fit::RefusedBy::kManagers, std::move(reason));
    if (!audience_.IsListening()) return;
    for (const NumaNode& zone : state_.topology.nodes) {
      const std::size_t before = fit_.reasons.size();
      for (std::size_t i = 0; i < asks.size(); ++i) ExplainZone(zone, *managers_[i], asks[i]);
      if (fit_.reasons.size() == before && !asks.empty()) AddDetail(zone, "has the room");
    }
  }

  void ExplainZone(const NumaNode& zone, const ResourceManager& manager, const ResourceList& asked) {
    if (asked.empty()) return;
    for (const auto& [name, amount] : asked) {
      const Quantity free = manager.FreeIn(zone.id, name);
      if (free >= amount) continue;
      HeldAmounts holders;
      for (const Resident& other : node_.pods) holders.emplace_back(HeldIn(other.held, zone, name), &other);
      AddDetail(zone, "has " + Readable(free, name) + ' ' + name + " free" + audience_.ListHolders(std::move(holders)));
    }
    if (const std::string why = manager.WhyNotIn(zone.id, asked); !why.empty()) AddDetail(zone, "is ruled out: " + why);
  }

  void AddDetail(const NumaNode& zone, const std::string& text) {
    fit_.reasons.push_back(" zone " + std::to_string(zone.id) + ' ' + text);
  }

  const AdmissionState& node_;
  const ManagerState& state_;
  const KubeletConfig& config_;
  const Pod& pod_;
  const Audience& audience_;
  Effort& effort_;
  std::vector<std::unique_ptr<ResourceManager>> managers_;  // in the order in which the kubelet asks them
  Fit fit_;
};

}  // namespace

Fit Place(const AdmissionState& node, const Pod& pod, const Audience& audience, ManagerState* next) {
  Effort effort;
  Result<Fit> placed = Attempt([&]() -> Result<Fit> {
    if (!node.managers) return Failure{audience.DescribeFault(node.managers.error())};
    return TopologyManager(node, pod, audience, effort).Run(next);
  });
  Fit fit = placed ? std::move(*placed) : Fit();
  if (!placed) fit.MarkUnknown(placed.error());
  fit.search_steps = effort.steps();
  return fit;
}

}  // namespace nodeledger
