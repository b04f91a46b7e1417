#include "accounting/cluster/stranded.h"

#include <algorithm>

#include "accounting/cluster/from_summary.h"
#include "accounting/kubelet/admission/admit.h"
#include "accounting/kubelet/admission/cpu_packing.h"
#include "accounting/pods/pod_cost.h"

namespace nodeledger {
namespace {

constexpr std::size_t kNodesSearchedForRemovals = 20;
constexpr std::size_t kRemovalsNamed = 10;
// The memory of the pod by which the largest is found, and the least that is worth having beside a CPU.
constexpr Quantity kLittleMemory = Quantity::Bytes(64ULL << 20U);

CpuSet FreeCpus(const ManagerState& state) {
  return (state.allocatable.cpus & state.topology.online) - state.held.cpus;
}

Devices FreeDevices(const ManagerState& state) {
  Devices free = state.allocatable.devices;
  std::erase_if(free, [&state](const auto& device) { return state.held.devices.contains(device.first); });
  return free;
}

// What is free of one resource.
struct Spare {
  CpuSet cpus;
  Devices devices;

  [[nodiscard]] std::size_t size() const { return cpus.size() + devices.size(); }
  // The part in or out of a zone. A device without a zone is in all of them.
  [[nodiscard]] Spare Part(const NumaNode& zone, bool inside) const {
    Spare part{inside ? cpus & zone.cpus : cpus - zone.cpus};
    for (const auto& device : devices) {
      if ((device.second.empty() || device.second.contains(zone.id)) == inside) part.devices.insert(device);
    }
    return part;
  }
};

std::map<std::string, Spare> SparesOf(const ManagerState& state) {
  std::map<std::string, Spare> spares;
  if (state.active.cpu) spares[kCpu].cpus = FreeCpus(state);
  for (const auto& device : state.allocatable.devices) {
    Spare& spare = spares[device.first.resource];
    if (!state.held.devices.contains(device.first)) spare.devices.insert(device);
  }
  return spares;
}

// Throws if the node cannot be judged, because a figure that leaves some shapes out would be wrong.
Fit Try(const AdmissionState& node, const Pod& pod) {
  Fit fit = Judge(node, pod, Audience::Nobody());
  if (fit.verdict == Fit::Verdict::kUnknown) throw std::runtime_error(Judge(node, pod, Audience::Operator()).summary);
  return fit;
}

// Leaves `node` as it was.
bool FitsWithout(AdmissionState& node, const Spare& withheld, const Pod& pod) {
  Taken& held = node.managers->held;
  held.cpus |= withheld.cpus;
  held.devices.insert(withheld.devices.begin(), withheld.devices.end());
  const bool fits = Judge(node, pod, Audience::Nobody()).Fits();
  held.cpus = held.cpus - withheld.cpus;
  for (const auto& [device, zones] : withheld.devices) held.devices.erase(device);
  return fits;
}

bool TakesFrom(const Fit& fit, const Spare& spare) {
  return std::ranges::any_of(fit.placement, [&spare](const auto& container) {
    const auto is_spare = [&spare](const auto& device) { return spare.devices.contains(device.first); };
    return container.second.cpus.Intersects(spare.cpus) || std::ranges::any_of(container.second.devices, is_spare);
  });
}

// Leaves out the drivers that share out a capacity.
dra::NodeFigures WholeDevicesOfDra(const NodeSummary& node) {
  dra::NodeFigures figures = node.dra ? node.dra->figures : dra::NodeFigures();
  std::erase_if(figures, [](const auto& entry) { return !entry.second.unit.empty(); });
  return figures;
}

using FreeByDriver = std::map<std::string, std::optional<Quantity>>;

FreeByDriver FreeDevicesOfDra(const NodeSummary& node) {
  FreeByDriver free;
  for (const auto& [place, figures] : WholeDevicesOfDra(node)) {
    std::optional<Quantity>& sum = free.try_emplace(place.driver, Quantity()).first->second;
    sum = Sum(sum, figures.available);
  }
  return free;
}

bool LacksClaimedDevices(const PodShape& shape, const FreeByDriver& free) {
  return std::ranges::any_of(shape.claimed, [&free](const ResourceList::Entry& wanted) {
    return !free.contains(wanted.name) || free.at(wanted.name).value_or(wanted.amount) < wanted.amount;
  });
}

bool WantsAbsentDevice(const PodShape& shape, const AdmissionState& node) {
  return std::ranges::any_of(shape.exclusive, [&node](const ResourceList::Entry& wanted) {
    return IsExtendedResource(wanted.name) && node.allocatable && !node.allocatable->Find(wanted.name);
  });
}

// All of it if the shape does not fit or wants none, and otherwise what lies in the zones that it cannot go to.
std::size_t UnusableBy(const PodShape& shape, AdmissionState& node, const std::string& resource, const Spare& spare) {
  if (spare.size() == 0 || !shape.exclusive.Find(resource) || WantsAbsentDevice(shape, node)) return spare.size();
  const Fit fit = Try(node, shape.pod);
  if (!fit.Fits()) return spare.size();
  const std::string& policy = node.managers->config.topology_policy;
  if (policy == "none" || policy == "best-effort") return 0;
  Spare unusable = spare;
  for (const NumaNode& zone : node.managers->topology.nodes) {
    const Spare inside = spare.Part(zone, true);
    if (inside.size() != 0 && (TakesFrom(fit, inside) || FitsWithout(node, spare.Part(zone, false), shape.pod)))
      unusable = unusable.Part(zone, false);
  }
  return unusable.size();
}

std::map<std::string, StrandedResource> WeighShapes(AdmissionState& node, const FreeByDriver& claimable,
                                                    const ShapeMix& mix) {
  std::map<std::string, StrandedResource> resources;
  const auto weigh = [&](const std::string& name, const std::optional<Quantity>& free, const auto& unusable_by) {
    StrandedResource& resource = resources[name] = {free};
    const auto shapes = mix.by_resource.find(name);
    if (!free || shapes == mix.by_resource.end() || shapes->second.pods == 0) return;
    Quantity sum;
    for (const PodShape& shape : shapes->second.shapes)
      sum += (LacksClaimedDevices(shape, claimable) ? *free : unusable_by(shape)) * shape.count;
    resource.stranded = Quantity::Nanos(sum.nanos() / shapes->second.pods);
  };
  for (const auto& spare : SparesOf(*node.managers)) {
    weigh(spare.first, Quantity::Count(spare.second.size()),
          [&](const PodShape& shape) { return Quantity::Count(UnusableBy(shape, node, spare.first, spare.second)); });
  }
  // No zone is closed to a claim, because the kubelet does not align it.
  for (const auto& driver : claimable) {
    weigh(driver.first, driver.second, [&](const PodShape& shape) {
      const bool fits =
          shape.claimed.Find(driver.first) && !WantsAbsentDevice(shape, node) && Try(node, shape.pod).Fits();
      return fits ? Quantity() : *driver.second;
    });
  }
  return resources;
}

std::size_t LargestPinnedPod(const AdmissionState& node) {
  const ManagerState& state = *node.managers;
  const std::size_t step = state.config.full_pcpus_only ? ThreadsPerCore(state.topology) : 1;
  const auto fits = [&](std::size_t steps) {
    const ResourceList amounts{{kCpu, Quantity::Count(steps * step)}, {kMemory, kLittleMemory}};
    return Try(node, {.qos = Qos::kGuaranteed, .containers = {{.spec = {amounts, amounts}}}}).Fits();
  };
  std::size_t fitting = 0;
  for (std::size_t too_many = FreeCpus(state).size() / step + 1; too_many - fitting > 1;) {
    const std::size_t middle = (fitting + too_many) / 2;
    (fits(middle) ? fitting : too_many) = middle;
  }
  return fitting * step;
}

// The least `need` of any shape that asks for `resource`.
template <typename Need>
Quantity LeastNeed(const ShapeMix& mix, const std::string& resource, Quantity if_no_shape, const Need& need) {
  std::optional<Quantity> least;
  const auto shapes = mix.by_resource.find(resource);
  if (shapes == mix.by_resource.end()) return if_no_shape;
  for (const PodShape& shape : shapes->second.shapes) {
    if (shape.exclusive.Find(resource) || shape.claimed.Find(resource))
      least = std::min(least.value_or(need(shape)), need(shape));
  }
  return least.value_or(if_no_shape);
}

Quantity LeastCpusBeside(const std::string& device, const ShapeMix& mix) {
  return LeastNeed(mix, device, Quantity::Units(1), [](const PodShape& shape) { return shape.exclusive.OrZero(kCpu); });
}

// Returns true if the zone may have a free one.
bool FindDraDevicesWithoutCpus(const dra::NodeFigures& claimable, int zone, Quantity free_cpus, const ShapeMix& mix,
                               StrandedFigures& figures) {
  bool may_have_one = false;
  for (const auto& [driver, own] : FiguresIn(claimable, zone)) {
    may_have_one = may_have_one || own.available != Quantity();
    if (free_cpus < LeastCpusBeside(driver, mix))
      figures.resources[driver].without_cpus += own.available.value_or(Quantity());
  }
  return may_have_one;
}

void FindMismatchedZones(const ManagerState& state, const dra::NodeFigures& claimable, const ShapeMix& mix,
                         StrandedFigures& figures) {
  const Quantity least_memory = LeastNeed(mix, kCpu, kLittleMemory, [](const PodShape& shape) {
    return std::max(kLittleMemory,
                    AggregateContainers(shape.pod, [](const Container& c) { return c.spec.requests; }).OrZero(kMemory));
  });
  MemoryByZone memory = SingleZoneTotals(state.allocatable.memory);
  for (const auto& [key, bytes] : state.held.memory) memory[key] -= std::min(memory[key], bytes);
  const CpuSet cpus = FreeCpus(state);
  const Devices devices = FreeDevices(state);
  const auto has_zone = [](const auto& device) { return !device.second.empty(); };
  if (state.active.memory) figures.cpus_without_memory = 0;
  const auto is_placed = [](const auto& entry) { return entry.first.zone.has_value(); };
  if (std::ranges::any_of(state.allocatable.devices, has_zone) || std::ranges::any_of(claimable, is_placed))
    figures.cpus_without_devices = 0;
  std::map<std::int64_t, Quantity> cpus_by_zone;
  for (const NumaNode& zone : state.topology.nodes) {
    const std::size_t free = (cpus & zone.cpus).size();
    cpus_by_zone[zone.id] = Quantity::Count(free);
    const auto is_here = [&zone](const auto& device) { return device.second.contains(zone.id); };
    if (figures.cpus_without_memory && Quantity::Bytes(memory[{zone.id, kMemory}]) < least_memory)
      *figures.cpus_without_memory += free;
    const bool has_claimable = FindDraDevicesWithoutCpus(claimable, zone.id, Quantity::Count(free), mix, figures);
    if (figures.cpus_without_devices && !has_claimable && std::ranges::none_of(devices, is_here))
      *figures.cpus_without_devices += free;
  }
  for (const auto& [device, zones] : devices) {
    const Quantity least_cpus = LeastCpusBeside(device.resource, mix);
    const auto lacks_cpus = [&](std::int64_t zone) { return cpus_by_zone[zone] < least_cpus; };
    if (!zones.empty() && std::ranges::all_of(zones, lacks_cpus))
      figures.resources[device.resource].without_cpus += Quantity::Units(1);
  }
}

StrandedFigures FiguresOf(const ClusterNode& node, const ShapeMix& mix) {
  if (node.doubt) throw std::runtime_error(node.doubt->Text());
  AdmissionState state = StateOf(node.summary);
  if (!state.managers) throw std::runtime_error(state.managers.error());
  if (!state.managers->completeness) throw std::runtime_error(state.managers->completeness.error());
  StrandedFigures figures{WeighShapes(state, FreeDevicesOfDra(node.summary), mix)};
  if (!state.managers->active.cpu) return figures;
  figures.largest_pod = LargestPinnedPod(state);
  FindMismatchedZones(*state.managers, WholeDevicesOfDra(node.summary), mix, figures);
  if (node.source == ClusterNode::Source::kTopology) return figures;
  figures.kept_cpus = 0;
  if (state.managers->held.cpus.empty()) figures.idle_cpus = 0;
  for (const PodSummary& pod : node.summary.pods) {
    *figures.kept_cpus += pod.kept_cpus.size();
    AddIfKnown(figures.idle_cpus, pod.idle_cpus);
  }
  return figures;
}

void AddToTotal(const StrandedFigures& node, StrandedFigures& total) {
  for (const auto& [name, resource] : node.resources) {
    StrandedResource& sum = total.resources[name];
    sum.free = Sum(sum.free, resource.free);
    sum.without_cpus += resource.without_cpus;
    AddIfKnown(sum.stranded, resource.stranded);
  }
  total.largest_pod = std::max(total.largest_pod, node.largest_pod);
  for (const auto count : {&StrandedFigures::cpus_without_memory, &StrandedFigures::cpus_without_devices,
                           &StrandedFigures::kept_cpus, &StrandedFigures::idle_cpus})
    AddIfKnown(total.*count, node.*count);
}

// A device costs more than any number of CPUs.
std::pair<Quantity, Quantity> WorthOf(const ResourceList& amounts) {
  std::pair<Quantity, Quantity> devices_and_cpus;
  for (const auto& [name, amount] : amounts)
    (name == kCpu ? devices_and_cpus.second : devices_and_cpus.first) += amount;
  return devices_and_cpus;
}

ResourceList StrandedIn(const std::map<std::string, StrandedResource>& resources) {
  ResourceList amounts;
  for (const auto& [name, resource] : resources) amounts[name] = resource.stranded.value_or(Quantity());
  return amounts;
}

void FindRemovals(const StrandedNode& node, const ShapeMix& mix, std::vector<Removal>& removals) {
  const AdmissionState state = StateOf(node.node->summary);
  const ResourceList before = StrandedIn(node.figures->resources);
  for (std::size_t i = 0; i < node.node->summary.pods.size(); ++i) {
    const PodSummary& pod = node.node->summary.pods[i];
    if (pod.grants.empty()) continue;
    AdmissionState without = state;
    RemoveResident(without, i);
    const Result<ResourceList> after =
        Attempt([&] { return StrandedIn(WeighShapes(without, FreeDevicesOfDra(node.node->summary), mix)); });
    Removal removal{node.node->name(), pod.label, pod.Granted()};
    for (const auto& [name, amount] : after ? before : ResourceList()) {
      if (amount > after->OrZero(name)) removal.frees[name] = amount - after->OrZero(name);
    }
    if (!removal.frees.empty()) removals.push_back(std::move(removal));
  }
}

}  // namespace

StrandedReport FindStranded(const std::vector<ClusterNode>& nodes, const ShapeMix& mix) {
  std::vector<StrandedNode> judged;
  StrandedReport report;
  for (const ClusterNode& node : nodes) {
    const StrandedNode& last = judged.emplace_back(StrandedNode{&node, Attempt([&] { return FiguresOf(node, mix); })});
    if (last.figures) AddToTotal(*last.figures, report.total);
  }
  std::multimap<std::pair<bool, std::pair<Quantity, Quantity>>, StrandedNode*, std::greater<>> worst_first;
  for (StrandedNode& node : judged)
    worst_first.emplace(
        std::pair(node.figures.ok(), WorthOf(node.figures ? StrandedIn(node.figures->resources) : ResourceList())),
        &node);
  for (const auto& [worth, node] : worst_first) {
    if (node->figures && report.nodes.size() < kNodesSearchedForRemovals) FindRemovals(*node, mix, report.removals);
    report.nodes.push_back(std::move(*node));
  }
  // Of two pods that free as much, the smaller is easier to move.
  std::ranges::stable_sort(report.removals, [](const Removal& a, const Removal& b) {
    return std::pair(WorthOf(a.frees), b.holds.OrZero(kCpu)) > std::pair(WorthOf(b.frees), a.holds.OrZero(kCpu));
  });
  report.removals.resize(std::min(report.removals.size(), kRemovalsNamed));
  return report;
}

}  // namespace nodeledger
