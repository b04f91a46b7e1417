#include <algorithm>

#include "accounting/kubelet/admission/managers.h"
#include "accounting/kubelet/pinning.h"

namespace nodeledger {
namespace {

class MemoryManager final : public ResourceManager {
 public:
  MemoryManager(const ManagerState& state, const Pod& pod)
      : applies_(state.active.memory && CanBePinned(pod)),
        protects_groups_(state.rules.protects_memory_groups),
        zones_(state.topology.AllZones()),
        allocatable_(SingleZoneTotals(state.allocatable.memory)),
        free_(allocatable_),
        groups_(state.memory_groups) {
    for (const auto& [key, bytes] : state.held.memory) free_[key] -= std::min(free_[key], bytes);
  }

  ResourceList Asked(const Container& container) const override {
    ResourceList asked;
    for (const auto& [name, amount] : container.spec.requests) {
      if (applies_ && IsAnyMemory(name)) asked[name] = amount;
    }
    return asked;
  }

  // The kubelet overlooks a type of memory that only init containers or sidecars ask for.
  ResourceList AskedByPod(const Pod& pod) const override {
    ResourceList asked;
    for (const auto& need : ResourceManager::AskedByPod(pod)) {
      const auto asks = [&need](const Container& c) {
        return c.role == Container::Role::kApp && c.spec.requests.Find(need.name);
      };
      if (std::ranges::any_of(pod.containers, asks)) asked[need.name] = need.amount;
    }
    return asked;
  }

  // If the memory fits nowhere, the kubelet's manager reports no preference. It fails only later, when it allocates.
  std::vector<HintList> Hints(const ResourceList& asked) const override {
    const std::vector<Hint> hints = Places(asked);
    return hints.empty() ? std::vector<HintList>() : std::vector<HintList>{{kMemory, hints}};
  }

  std::optional<Shortage> Allocate(const ResourceList& asked, Container::Role role, const Hint& hint,
                                   Allocation& into) override {
    std::optional<Hint> place = hint;
    if (!hint.zones) place = Widen(asked, hint);
    if (place && !Has(free_, *place->zones, asked, false)) place = Widen(asked, *place);
    if (!place || (protects_groups_ && place->zones->size() > 1 && !MayUse(*place->zones))) return Shortage{kMemory};

    const ZoneSet& zones = *place->zones;
    for (const auto& [type, amount] : asked) {
      std::uint64_t& reusable = reusable_[{zones, type}];
      const std::uint64_t bytes = CountOf(amount);
      Take(zones, type, bytes - std::min(bytes, reusable));
      reusable = role == Container::Role::kInit ? std::max(reusable, bytes) : reusable - std::min(bytes, reusable);
      into.memory.push_back({type, bytes, zones});
    }
    return std::nullopt;
  }

  void Commit(ManagerState& state) const override {
    for (const auto& [key, bytes] : allocatable_) state.held.memory[key] = bytes - free_.at(key);
    state.memory_groups = groups_;
  }

  Quantity FreeIn(int zone, const std::string& resource) const override { return Total(free_, {zone}, resource, true); }

  std::string WhyNotIn(int zone, const ResourceList& /*asked*/) const override {
    return MayUse({zone}) ? ""
                          : "pinned memory ties zones " + groups_.at(zone).ToString() +
                                " into a group, which can only be used whole";
  }

 private:
  [[nodiscard]] Quantity Total(const MemoryByZone& amounts, const ZoneSet& zones, const std::string& type,
                               bool with_reuse) const {
    const auto reusable = reusable_.find({zones, type});
    Quantity total = Quantity::Bytes(with_reuse && reusable != reusable_.end() ? reusable->second : 0);
    for (const int zone : zones)
      total += Quantity::Bytes(amounts.contains({zone, type}) ? amounts.at({zone, type}) : 0);
    return total;
  }

  [[nodiscard]] bool Has(const MemoryByZone& amounts, const ZoneSet& zones, const ResourceList& asked,
                         bool with_reuse) const {
    return std::ranges::all_of(
        asked, [&](const auto& need) { return Total(amounts, zones, need.name, with_reuse) >= need.amount; });
  }

  // Once a zone has pinned memory, the kubelet uses that zone only as part of the same set of zones.
  [[nodiscard]] bool MayUse(const ZoneSet& zones) const {
    return std::ranges::all_of(zones, [&](int zone) { return !groups_.contains(zone) || groups_.at(zone) == zones; });
  }

  [[nodiscard]] std::vector<Hint> Places(const ResourceList& asked) const {
    const auto could_fit = [&](const ZoneSet& zones) { return Has(allocatable_, zones, asked, false); };
    return HintsOver(zones_, could_fit, [&](const ZoneSet& zones) {
      return could_fit(zones) && MayUse(zones) && Has(free_, zones, asked, true);
    });
  }

  // The narrowest hint for `asked` that includes the zones of `hint`. If `hint` is preferred, the result must be too.
  [[nodiscard]] std::optional<Hint> Widen(const ResourceList& asked, const Hint& hint) const {
    for (const Hint& place : Places(asked)) {
      if (place.zones->Includes(hint.zones.value_or(ZoneSet())) && (place.is_preferred || !hint.is_preferred))
        return place;
    }
    return std::nullopt;
  }

  void Take(const ZoneSet& zones, const std::string& type, std::uint64_t bytes) {
    for (const int zone : zones) {
      groups_[zone] = zones;
      const std::uint64_t part = std::min(bytes, free_[{zone, type}]);
      free_[{zone, type}] -= part;
      bytes -= part;
    }
  }

  bool applies_;
  bool protects_groups_;
  ZoneSet zones_;
  MemoryByZone allocatable_;
  MemoryByZone free_;
  std::map<int, ZoneSet> groups_;  // for the zones that have pinned memory
  std::map<std::pair<ZoneSet, std::string>, std::uint64_t> reusable_;
};

}  // namespace

std::unique_ptr<ResourceManager> ModelMemoryManager(const ManagerState& state, const Pod& pod) {
  return std::make_unique<MemoryManager>(state, pod);
}

}  // namespace nodeledger
