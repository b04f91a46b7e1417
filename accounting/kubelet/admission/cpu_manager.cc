#include <algorithm>

#include "accounting/kubelet/admission/cpu_packing.h"
#include "accounting/kubelet/admission/managers.h"
#include "accounting/kubelet/pinning.h"

namespace nodeledger {
namespace {

class CpuManager final : public ResourceManager {
 public:
  CpuManager(const ManagerState& state, const Pod& pod)
      : topology_(state.topology),
        pod_(pod),
        is_on_(state.active.cpu),
        needs_whole_cores_(state.config.full_pcpus_only),
        allocatable_(state.allocatable.cpus & topology_.online),
        free_(allocatable_ - state.held.cpus) {}

  ResourceList Asked(const Container& container) const override {
    return is_on_ && AsksForOwnCpus(pod_, container) ? ResourceList{{kCpu, container.spec.requests.OrZero(kCpu)}}
                                                     : ResourceList();
  }

  std::vector<HintList> Hints(const ResourceList& asked) const override {
    const std::size_t count = CountOf(asked.OrZero(kCpu));
    const auto could_fit = [&](const ZoneSet& zones) { return CpusIn(zones).size() >= count; };
    const auto fits_now = [&](const ZoneSet& zones) {
      return CpusIn(zones).Includes(reusable_) && (CpusIn(zones) & Usable()).size() >= count;
    };
    return {{kCpu, HintsOver(topology_.ZonesOf(topology_.online), could_fit, fits_now)}};
  }

  std::optional<Shortage> Allocate(const ResourceList& asked, Container::Role role, const Hint& hint,
                                   Allocation& into) override {
    const std::size_t count = CountOf(asked.OrZero(kCpu));
    if (std::string why = WhyNotWholeCores(count); !why.empty()) return Shortage{kCpu, std::move(why)};
    if (Usable().size() < count) return Shortage{kCpu};
    const CpuSet aligned = hint.zones ? CpusIn(*hint.zones) & Usable() : CpuSet();
    into.cpus = PackCpus(topology_, aligned, std::min(count, aligned.size()));
    into.cpus |= PackCpus(topology_, Usable() - into.cpus, count - into.cpus.size());
    free_ = free_ - into.cpus;
    reusable_ = role == Container::Role::kInit ? reusable_ | into.cpus : reusable_ - into.cpus;
    return std::nullopt;
  }

  void Commit(ManagerState& state) const override { state.held.cpus |= allocatable_ - free_; }

  Quantity FreeIn(int zone, const std::string& /*resource*/) const override {
    return Quantity::Count((CpusIn({zone}) & Usable()).size());
  }

  std::string WhyNotIn(int zone, const ResourceList& /*asked*/) const override {
    if (CpusIn({zone}).Includes(reusable_)) return "";
    return "its init container was given CPU " + reusable_.ToString() + ", which ties it to zone " +
           topology_.ZonesOf(reusable_).ToString();
  }

 private:
  [[nodiscard]] CpuSet Usable() const { return free_ | reusable_; }

  [[nodiscard]] CpuSet CpusIn(const ZoneSet& zones) const {
    CpuSet cpus;
    for (const NumaNode& node : topology_.nodes) {
      if (zones.Contains(node.id)) cpus |= node.cpus;
    }
    return cpus;
  }

  // The kubelet's full-pcpus-only check. It counts neither CPUs reusable from init containers nor the siblings of
  // reserved CPUs.
  [[nodiscard]] std::string WhyNotWholeCores(std::size_t count) const {
    if (!needs_whole_cores_ || topology_.cores.empty()) return "";
    const std::size_t threads = topology_.online.size() / topology_.cores.size();
    if (count % threads != 0) return "full-pcpus-only takes only multiples of " + std::to_string(threads) + " CPUs";
    std::size_t in_whole_cores = 0;
    for (const CpuSet& core : topology_.cores)
      in_whole_cores += allocatable_.Includes(core) ? (core & free_).size() : 0;
    return count <= in_whole_cores
               ? ""
               : "full-pcpus-only finds " + std::to_string(in_whole_cores) + " free CPUs on unreserved cores";
  }

  const Topology& topology_;
  const Pod& pod_;
  bool is_on_;
  bool needs_whole_cores_;
  CpuSet allocatable_;
  CpuSet free_;
  CpuSet reusable_;
};

}  // namespace

std::unique_ptr<ResourceManager> ModelCpuManager(const ManagerState& state, const Pod& pod) {
  return std::make_unique<CpuManager>(state, pod);
}

}  // namespace nodeledger
