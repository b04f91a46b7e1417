#include "accounting/zones/zones.h"

#include <algorithm>

#include "accounting/values/apportion.h"

namespace nodeledger {
namespace {

Zone HardwareOf(const NumaNode& node) {
  Zone zone{.id = node.id, .cpus = node.cpus, .distances = node.distances};
  zone.resources[kCpu].capacity = Quantity::Count(node.cpus.size());
  zone.resources[kMemory].capacity = Quantity::Bytes(node.memory_bytes);
  for (const auto& [page_bytes, count] : node.hugepages) {
    zone.resources[HugePagesName(page_bytes)].capacity = Quantity::Bytes(page_bytes) * count;
  }
  return zone;
}

void CountCpus(Zone& zone, const CpuSet& allocatable, const CpuSet& held) {
  const CpuSet own = zone.cpus & allocatable;
  zone.resources[kCpu].allocatable = Quantity::Count(own.size());
  zone.resources[kCpu].available = Quantity::Count((own - held).size());
}

void CountMemory(Zone& zone, const MemoryByZone& allocatable, const MemoryByZone& held) {
  for (auto& [name, resource] : zone.resources) {
    if (!IsAnyMemory(name)) continue;
    const auto in = [key = MemoryKey(zone.id, name)](const MemoryByZone& amounts) {
      const auto amount = amounts.find(key);
      return Quantity::Bytes(amount == amounts.end() ? 0 : amount->second);
    };
    // The kubelet counts memory only when it starts, so it still offers huge pages that were removed since.
    const Quantity open_to_pods = std::min(in(allocatable), resource.capacity);
    resource.allocatable = open_to_pods;
    resource.available = Remainder(open_to_pods, in(held));
  }
}

ZoneSet MemoryGroupOf(int zone, const Holdings& holdings) {
  ZoneSet group{zone};
  for (const Holding& holding : holdings.pods) {
    for (const auto& [name, allocation] : holding.held) {
      for (const MemoryBlock& block : allocation.memory) {
        if (block.zones.Contains(zone)) group |= block.zones;
      }
    }
  }
  return group;
}

// A held device that has turned unhealthy still exists, so it counts as capacity.
void CountDevices(Zone& zone, const std::map<DeviceKind, DevicePool>& pools) {
  for (const auto& [kind, pool] : pools) {
    if (!kind.second.contains(zone.id)) continue;
    ZoneResource& resource = zone.resources[kind.first];
    resource.capacity += Quantity::Count(pool.healthy + pool.held_but_unhealthy);
    resource.allocatable = resource.allocatable.value_or(Quantity()) + Quantity::Count(pool.healthy);
    resource.available = resource.available.value_or(Quantity()) + Quantity::Count(pool.free);
  }
}

// The kubelet ignores zones for a resource whose manager is off. So spread the Node's allocatable over the zones that
// have CPUs, where pods can run.
void SpreadUnmanaged(std::vector<Zone>& zones, const std::string& name, const Snapshot& snapshot) {
  const Result<Node>& node = snapshot.node;
  std::vector<ZoneResource*> resources;
  std::vector<Int128> weights;
  for (Zone& zone : zones) {
    const auto resource = zone.resources.find(name);
    if (resource == zone.resources.end()) continue;
    resources.push_back(&resource->second);
    const bool has_cpus =
        !zone.cpus.empty() || std::ranges::find(snapshot.topology->nodes, zone.id, &NumaNode::id)->is_emulated;
    weights.push_back(has_cpus ? resource->second.capacity.StepsOf(StepOf(name)) : 0);
  }
  const std::optional<Quantity> total = node ? node->allocatable.Find(name) : std::nullopt;
  const std::vector<Quantity> parts = Apportion(total.value_or(Quantity()), StepOf(name), weights);
  for (std::size_t i = 0; i < resources.size(); ++i) {
    const Quantity capacity = resources[i]->capacity;
    resources[i]->managed = false;
    resources[i]->allocatable = total ? std::min(parts[i], capacity).In(capacity.format()) : capacity;
    resources[i]->available = resources[i]->allocatable;
  }
}

std::set<std::string> UnmanagedResources(const std::vector<Zone>& zones, Managers managers) {
  std::set<std::string> names;
  for (const Zone& zone : zones) {
    for (const auto& [name, resource] : zone.resources) {
      if (name == kCpu ? !managers.cpu : IsAnyMemory(name) && !managers.memory) names.insert(name);
    }
  }
  return names;
}

// Reserved CPUs are in the shared pool, unless strict-cpu-reservation keeps them out of the default set.
CpuSet SharedCpus(const Snapshot& snapshot, Managers managers, const Holdings& holdings) {
  const KubeletState& kubelet = snapshot.kubelet;
  if (!managers.cpu) return snapshot.topology->online;
  const CpuSet& allocatable = kubelet.pod_resources->allocatable->cpus;
  if (kubelet.cpu_checkpoint && kubelet.cpu_checkpoint->is_static) {
    return (kubelet.cpu_checkpoint->default_cpus | allocatable) - holdings.cpus;
  }
  const bool strict = kubelet.config && kubelet.config->strict_cpu_reservation;
  return (strict ? allocatable : snapshot.topology->online) - holdings.cpus;
}

}  // namespace

Result<Managers> ActiveManagers(const KubeletState& kubelet) {
  if (!kubelet.pod_resources) return kubelet.pod_resources.failure();
  const Allocation& allocatable = *kubelet.pod_resources->allocatable;
  const Managers active{.cpu = !allocatable.cpus.empty(), .memory = !allocatable.memory.empty()};
  // Trust the checkpoint over the configuration file, because kubelet flags can override the file.
  const auto is_expected = [&kubelet](const auto& checkpoint, bool KubeletConfig::*configured) {
    return checkpoint ? checkpoint->is_static : kubelet.config && (*kubelet.config).*configured;
  };
  if (!active.cpu && is_expected(kubelet.cpu_checkpoint, &KubeletConfig::static_cpu_manager)) {
    return Failure{"the kubelet is still starting: its static CPU manager reports no CPUs yet"};
  }
  if (!active.memory && is_expected(kubelet.memory_checkpoint, &KubeletConfig::static_memory_manager)) {
    return Failure{"the kubelet is still starting: its static memory manager reports no memory yet"};
  }
  const bool list_is_all_we_have =
      (active.cpu && !kubelet.cpu_checkpoint) || (active.memory && !kubelet.memory_checkpoint);
  if (kubelet.just_restarted && list_is_all_we_have) {
    return Failure{"the kubelet is still starting: it may not list all its pods yet, and no checkpoint can tell"};
  }
  return active;
}

std::vector<Zone> ComputeZones(const Snapshot& snapshot, const Result<Managers>& managers, const Holdings& holdings) {
  std::vector<Zone> zones;
  for (const NumaNode& node : snapshot.topology->nodes) zones.push_back(HardwareOf(node));
  if (!managers) return zones;

  const Allocation& allocatable = *snapshot.kubelet.pod_resources->allocatable;
  const MemoryByZone allocatable_memory = SingleZoneTotals(allocatable.memory);
  const auto pools = snapshot.kubelet.pod_resources->allocatable.Pools(holdings.devices);
  const CpuSet shared = SharedCpus(snapshot, *managers, holdings);
  for (Zone& zone : zones) {
    if (managers->cpu) CountCpus(zone, allocatable.cpus, holdings.cpus);
    if (managers->memory) {
      CountMemory(zone, allocatable_memory, holdings.memory);
      zone.memory_group = MemoryGroupOf(zone.id, holdings);
    }
    CountDevices(zone, pools);
    zone.shared_pool.cpus = zone.cpus & shared;
  }
  for (const std::string& name : UnmanagedResources(zones, *managers)) SpreadUnmanaged(zones, name, snapshot);
  return zones;
}

}  // namespace nodeledger
