#include "accounting/admission/placement.h"

#include <algorithm>

#include "accounting/admission/managers.h"

namespace nodeledger {
namespace {

// The number of subsets doubles with each.
constexpr std::size_t kMostZones = 10;

std::string WhyUnknowable(const Ledger& ledger, const Pod& pod, const Audience& audience) {
  const KubeletState& kubelet = ledger.snapshot->kubelet;
  if (!ledger.withheld.empty()) return audience.DescribeFault(ledger.withheld);
  if (!kubelet.config) return audience.DescribeFault(kubelet.config.error());
  if (pod.has_resource_claims) return "it has resource claims, which their drivers decide";
  if (!kubelet.config->other_options.empty())
    return "the kubelet's option " + kubelet.config->other_options.front() + " is not modelled";
  if (ledger.zones.size() > kMostZones)
    return "machines with more than " + std::to_string(kMostZones) + " zones are not modelled";
  const auto blind = std::ranges::find(ledger.findings, "checkpoint-unreadable", &Finding::code);
  return blind == ledger.findings.end() ? "" : audience.DescribeFault(blind->message);
}

Quantity HeldIn(const PodAllocation& held, const Zone& zone, const std::string& resource) {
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

class Admission {
 public:
  Admission(const Ledger& ledger, const Pod& pod, const Audience& audience)
      : ledger_(ledger), config_(*ledger.snapshot->kubelet.config), pod_(pod), audience_(audience) {
    managers_.push_back(ModelDeviceManager(ledger));
    managers_.push_back(ModelCpuManager(ledger, pod));
    managers_.push_back(ModelMemoryManager(ledger, pod));
    for (const Zone& zone : ledger.zones) zones_.Insert(zone.id);
  }

  Fit Run() && {
    const bool as_one = config_.topology_scope == "pod";
    std::optional<Hint> hint;
    if (as_one) hint = Align("the pod", AskedBy(nullptr));
    for (const Container& container : pod_.containers) {
      if (!as_one) hint = Align("container " + container.name, AskedBy(&container));
      if (!hint || !Allocate(container, *hint)) {
        fit_.placement.clear();
        break;
      }
    }
    return std::move(fit_);
  }

 private:
  using Asks = std::vector<ResourceList>;  // one for each manager

  // Null stands for the whole pod.
  [[nodiscard]] Asks AskedBy(const Container* container) const {
    Asks asks;
    for (const auto& manager : managers_) {
      asks.push_back(container == nullptr ? manager->AskedByPod(pod_) : manager->Asked(*container));
    }
    return asks;
  }

  std::optional<Hint> Align(const std::string& who, const Asks& asks) {
    std::vector<HintList> lists;
    for (std::size_t i = 0; i < managers_.size(); ++i) {
      if (asks[i].empty()) continue;
      if (managers_[i]->IsGuessing(asks[i]) && config_.topology_policy != "none") {
        fit_ = {.verdict = Fit::Verdict::kUnknown,
                .reasons = {"it depends on which devices the kubelet happens to give an earlier container"}};
        return std::nullopt;
      }
      std::ranges::move(managers_[i]->Hints(asks[i]), std::back_inserter(lists));
    }
    std::optional<Hint> hint = MergeHints(config_.topology_policy, zones_, lists);
    if (!hint) {
      const bool needs_one = config_.topology_policy == "single-numa-node";
      Refuse(who + " needs " + Describe(asks) +
                 (needs_one ? " in one zone" : " in as few zones as each could ever fit in, and the same for all") +
                 " (" + config_.topology_policy + ')',
             asks);
    }
    return hint;
  }

  bool Allocate(const Container& container, const Hint& hint) {
    const Asks asks = AskedBy(&container);
    Allocation allocation;
    for (std::size_t i = 0; i < managers_.size(); ++i) {
      const auto shortage =
          asks[i].empty() ? std::nullopt : managers_[i]->Allocate(asks[i], container.role, hint, allocation);
      if (!shortage) continue;
      Asks unmet(asks.size());
      unmet[i] = asks[i];
      const std::string need = "container " + container.name + " needs " + Describe(unmet);
      const std::string where = hint.zones && hint.zones != zones_ ? " in zone " + hint.zones->ToString() : "";
      Refuse(shortage->why.empty() ? need + where + ", which the kubelet cannot give" : need + ", but " + shortage->why,
             shortage->why.empty() ? unmet : Asks());
      return false;
    }
    fit_.placement.emplace_back(container.name, std::move(allocation));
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
    fit_ = {Fit::Verdict::kRefused, Fit::Judge::kManagers, {std::move(reason)}};
    for (const Zone& zone : ledger_.zones) {
      const std::size_t before = fit_.reasons.size();
      for (std::size_t i = 0; i < asks.size(); ++i) ExplainZone(zone, *managers_[i], asks[i]);
      if (fit_.reasons.size() == before && !asks.empty()) AddDetail(zone, "has the room");
    }
  }

  void ExplainZone(const Zone& zone, const ResourceManager& manager, const ResourceList& asked) {
    if (asked.empty()) return;
    for (const auto& [name, amount] : asked) {
      const Quantity free = manager.FreeIn(zone.id, name);
      if (free >= amount) continue;
      HeldAmounts holders;
      for (const PodEntry& other : ledger_.pods) holders.emplace_back(HeldIn(other.held, zone, name), &other);
      AddDetail(zone, "has " + Readable(free, name) + ' ' + name + " free" + audience_.ListHolders(std::move(holders)));
    }
    if (const std::string why = manager.WhyNotIn(zone.id, asked); !why.empty()) AddDetail(zone, "is ruled out: " + why);
  }

  void AddDetail(const Zone& zone, const std::string& text) {
    fit_.reasons.push_back(" zone " + std::to_string(zone.id) + ' ' + text);
  }

  const Ledger& ledger_;
  const KubeletConfig& config_;
  const Pod& pod_;
  const Audience& audience_;
  std::vector<std::unique_ptr<ResourceManager>> managers_;  // in the order in which the kubelet asks them
  ZoneSet zones_;
  Fit fit_;
};

}  // namespace

Fit Place(const Ledger& ledger, const Pod& pod, const Audience& audience) {
  if (std::string why = WhyUnknowable(ledger, pod, audience); !why.empty())
    return {.verdict = Fit::Verdict::kUnknown, .reasons = {std::move(why)}};
  return Admission(ledger, pod, audience).Run();
}

}  // namespace nodeledger
