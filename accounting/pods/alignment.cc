#include "accounting/pods/alignment.h"

#include <algorithm>
#include <array>

#include "accounting/values/resource_list.h"

namespace nodeledger {
namespace {

// One resource: how much the pod has, and how much each zone has.
struct Extent {
  Quantity held;
  std::map<std::int64_t, Quantity> sizes;
  bool has_unplaced = false;  // on the node

  [[nodiscard]] std::optional<std::size_t> FewestZones() const {
    std::multiset<Quantity, std::greater<>> largest_first;
    for (const auto& [zone, size] : sizes) largest_first.insert(size);
    std::size_t zones = 0;
    Quantity rest = held;
    for (auto size = largest_first.begin(); !rest.IsZero() && size != largest_first.end(); ++size, ++zones)
      rest = Remainder(rest, *size);
    const bool fits_in_one = held <= Quantity::Units(1) || (zones == 1 && rest.IsZero());
    if (fits_in_one) return 1;
    return has_unplaced ? std::nullopt : std::optional(zones);
  }
};

std::vector<Extent> ExtentsOf(const Allocation& pinned, const dra::Holdings& claimed, const Machine& machine) {
  std::map<std::string, Extent> by_resource;
  std::map<std::string, Extent> by_driver;
  by_resource[kCpu].held = Quantity::Count(pinned.cpus.size());
  for (const NumaNode& zone : machine.topology.nodes)
    by_resource[kCpu].sizes[zone.id] = Quantity::Count((zone.cpus & machine.allocatable.cpus).size());
  for (const MemoryBlock& block : pinned.memory) by_resource[block.type].held += Quantity::Bytes(block.bytes);
  for (const auto& [key, bytes] : SingleZoneTotals(machine.allocatable.memory))
    by_resource[key.second].sizes[key.first] = Quantity::Bytes(bytes);
  for (const auto& [device, zones] : pinned.devices) {
    if (!zones.empty()) by_resource[device.resource].held += Quantity::Units(1);
  }
  const Devices& all = machine.allocatable.devices;
  for (auto& [name, extent] : by_resource) {
    for (auto device = all.lower_bound({name}); device != all.end() && device->first.resource == name; ++device) {
      for (const std::int64_t zone : device->second) extent.sizes[zone] += Quantity::Units(1);
    }
  }
  for (const auto& [place, amount] : claimed) {
    AddUnlessOutOfRange(by_driver[place.driver].held, amount);
    if (!place.zone) by_driver[place.driver].has_unplaced = true;
  }
  for (const auto& [place, figures] : machine.devices) {
    Extent& extent = by_driver[place.driver];
    extent.has_unplaced = extent.has_unplaced || !place.zone;
    if (place.zone) extent.sizes[*place.zone] = figures.capacity.value_or(Quantity());
  }
  std::vector<Extent> extents;
  for (auto* each : {&by_resource, &by_driver}) {
    for (auto& [name, extent] : *each) extents.push_back(std::move(extent));
  }
  return extents;
}

// A device that is attached to several zones needs only one of them.
void AddZonesOfDevices(const Devices& devices, const ZoneSet& existing, Spread& spread) {
  std::map<ZoneSet, std::size_t> open;
  for (const auto& [device, named] : devices) {
    ZoneSet zones;
    for (const std::int64_t zone : named) {
      if (existing.Contains(zone)) zones.Insert(zone);
    }
    spread.has_unplaced = spread.has_unplaced || zones.empty();
    if (zones.size() == 1) spread.zones |= zones;
    if (zones.size() > 1) ++open[zones];
  }
  while (true) {
    std::map<int, std::size_t> votes;
    for (const auto& [zones, count] : open) {
      for (const int zone : zones.Intersects(spread.zones) ? ZoneSet() : zones) votes[zone] += count;
    }
    if (votes.empty()) return;
    spread.zones.Insert(std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first);
  }
}

void AddPart(std::string& text, const std::string& part) { text.append(text.empty() ? "" : ", ").append(part); }

}  // namespace

std::string_view ToString(Alignment alignment) {
  constexpr std::array<std::string_view, 3> kNames = {"aligned", "split", "unknown"};
  return kNames.at(static_cast<std::size_t>(alignment));
}

Allocation Together(const PodAllocation& held, const std::function<bool(const std::string&)>& is_init) {
  const auto pool = held.find(kPodLevelPool);
  const bool has_pooled_memory = pool != held.end() && !pool->second.memory.empty();
  Allocation all;
  for (const auto& [name, own] : held) {
    if (is_init(name)) continue;
    all.cpus |= own.cpus;
    if (!has_pooled_memory || name == kPodLevelPool)
      all.memory.insert(all.memory.end(), own.memory.begin(), own.memory.end());
    all.devices.insert(own.devices.begin(), own.devices.end());
  }
  return all;
}

Spread SpreadOf(const Allocation& pinned, const dra::Holdings& claimed, const Machine& machine) {
  if (pinned.empty() && claimed.empty()) return {};
  const ZoneSet existing = machine.topology.AllZones();
  Spread spread{.zones = machine.topology.ZonesOf(pinned.cpus), .fewest = 1};
  for (const MemoryBlock& block : pinned.memory) spread.zones |= block.zones;
  for (const auto& [place, amount] : claimed) {
    if (place.zone) spread.zones.Insert(*place.zone);
    spread.has_unplaced = spread.has_unplaced || !place.zone;
  }
  AddZonesOfDevices(pinned.devices, existing, spread);
  std::size_t at_least = 1;
  // Most pods are in one zone, and a node can have thousands of devices.
  const bool is_in_one = spread.zones.size() == 1 && !spread.has_unplaced;
  for (const Extent& extent : is_in_one ? std::vector<Extent>() : ExtentsOf(pinned, claimed, machine)) {
    const std::optional<std::size_t> own = extent.FewestZones();
    at_least = std::max(at_least, own.value_or(1));
    spread.fewest = own && spread.fewest ? std::optional(at_least) : std::nullopt;
  }
  if (existing.size() <= at_least || (spread.zones.size() <= at_least && !spread.has_unplaced)) {
    spread.alignment = Alignment::kAligned;
  } else {
    spread.alignment = spread.fewest && spread.zones.size() > *spread.fewest ? Alignment::kSplit : Alignment::kUnknown;
  }
  return spread;
}

std::string DescribeAllocation(const Allocation& allocation, const Result<Topology>& topology) {
  std::string text;
  if (!allocation.cpus.empty())
    text = "CPU " + allocation.cpus.ToString() +
           (topology ? " in zone " + topology->ZonesOf(allocation.cpus).ToString() : "");
  for (const MemoryBlock& block : allocation.memory)
    AddPart(text, Quantity::Bytes(block.bytes).ToString() + " of " + block.type + " in zone " + block.zones.ToString());
  std::map<std::pair<std::string, std::set<std::int64_t>>, int> devices;
  for (const auto& [device, zones] : allocation.devices) ++devices[{device.resource, zones}];
  for (const auto& [kind, count] : devices) {
    std::string where;
    for (const std::int64_t zone : kind.second) where += (where.empty() ? " in zone " : ",") + std::to_string(zone);
    AddPart(text, std::to_string(count) + ' ' + kind.first + where);
  }
  return text;
}

std::string DescribeClaimed(const dra::Holdings& claimed) {
  std::string text;
  for (const auto& [place, amount] : claimed) {
    AddPart(text, amount.ToString() + " of " + place.driver +
                      (place.zone ? " in zone " + std::to_string(*place.zone) : " in an unknown zone"));
  }
  return text;
}

std::vector<std::string> CuresOfSplit(const Allocation& pinned, const dra::Holdings& claimed, const Machine& machine) {
  const Spread of_kubelet = SpreadOf(pinned, {}, machine);
  const Spread of_claims = SpreadOf({}, claimed, machine);
  std::vector<std::string> cures;
  if (of_kubelet.alignment == Alignment::kSplit)
    cures.emplace_back(
        "set the kubelet's topologyManagerPolicy to single-numa-node or restricted, and its scope to pod");
  if (of_claims.alignment == Alignment::kSplit) {
    cures.emplace_back(
        "ask for the devices in one claim, with a matchAttribute constraint on resource.kubernetes.io/numaNode or "
        "resource.kubernetes.io/pcieRoot");
  }
  const bool are_apart = !of_kubelet.zones.Includes(of_claims.zones) && !of_claims.zones.Includes(of_kubelet.zones);
  if (are_apart || cures.empty()) {
    cures.emplace_back(
        "the kubelet does not align its own CPUs, memory and devices with claims, so claim the CPUs from "
        "dra-driver-cpu with a matchAttribute constraint, or get the devices from a device plugin");
  }
  return cures;
}

}  // namespace nodeledger
