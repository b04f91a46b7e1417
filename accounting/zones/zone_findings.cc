#include "accounting/zones/zone_findings.h"

#include <algorithm>

namespace nodeledger {
namespace {

// CPUs have no owner for milliseconds between the kubelet's two checkpoint writes. After this long, they have leaked.
constexpr Duration kLeakAfter = std::chrono::seconds(5);

std::string NodeSubject(const Snapshot& snapshot) { return "Node/" + snapshot.node_name; }

void CheckCheckpoints(const Snapshot& snapshot, Managers managers, Findings& findings) {
  const KubeletState& kubelet = snapshot.kubelet;
  const auto check = [&](bool needed, const auto& checkpoint, const char* what) {
    if (!needed || checkpoint) return;
    findings.push_back({Severity::kWarning, "checkpoint-unreadable", NodeSubject(snapshot),
                        std::string(what) + " come from podresources alone, which hides what init containers hold: " +
                            checkpoint.error()});
  };
  for (const std::string& problem : kubelet.checkpoint_errors) {
    findings.push_back(
        {Severity::kWarning, "checkpoint-unreadable", NodeSubject(snapshot),
         "nodeledger uses the checkpoint's last good copy, which omits the init containers of newer pods: " + problem});
  }
  check(managers.cpu, kubelet.cpu_checkpoint, "CPU figures");
  check(managers.memory, kubelet.memory_checkpoint, "memory figures");
  check(!kubelet.pod_resources->allocatable->devices.empty(), kubelet.device_checkpoint, "device figures");
}

void CheckConfig(const Snapshot& snapshot, Findings& findings) {
  const KubeletState& kubelet = snapshot.kubelet;
  const Status& read = kubelet.config ? kubelet.config_source : kubelet.config.status();
  if (read || read.Is(Failure::Kind::kNotRequested)) return;
  const char* effect = kubelet.config ? "the policy is that of --topology-policy, and options are taken to be off: "
                                      : "no topology policy is published: ";
  findings.push_back({Severity::kWarning, "kubelet-config-unknown", NodeSubject(snapshot), effect + read.error()});
}

void CheckUnlistedCpus(const Holding& holding, Findings& findings) {
  const CpuSet unlisted = holding.UnlistedCpus();
  if (unlisted.empty()) return;
  std::string containers;
  for (const auto& [name, allocation] : holding.held) {
    if (allocation.cpus.Intersects(unlisted)) containers += (containers.empty() ? "" : ", ") + name;
  }
  findings.push_back({Severity::kWarning, "unlisted-cpus", holding.holder.Subject(),
                      "the kubelet keeps CPU " + unlisted.ToString() + " for container " + containers +
                          " until the pod ends; podresources does not list this, and no other pod can have it"});
}

// A restarted kubelet admits every pod again, and reserves the memory of finished init containers anew.
void CheckRestartRisk(const Holding& holding, const std::vector<Zone>& zones, Findings& findings) {
  const Pod* pod = holding.holder.pod;
  if (pod == nullptr || pod->phase != Phase::kRunning || MemoryOf(holding.held).empty()) return;
  for (const Container& container : pod->containers) {
    if (container.role != Container::Role::kInit) continue;
    const auto held = holding.held.find(container.name);
    const Allocation own = held == holding.held.end() ? Allocation() : held->second;
    if (!own.memory.empty()) continue;
    Quantity room;
    for (const Zone& zone : zones) {
      if (!own.cpus.empty() && !zone.cpus.Intersects(own.cpus)) continue;
      room = std::max(room, zone.resources.at(kMemory).available.value_or(Quantity()));
    }
    const Quantity need = container.spec.requests.OrZero(kMemory);
    if (need <= room) continue;
    findings.push_back({Severity::kWarning, "restart-risk", holding.holder.Subject(),
                        "a kubelet restart can fail this pod: it would reserve " + need.ToString() +
                            " again for the finished init container " + container.name + ", and its zone has " +
                            room.ToString() + " free"});
  }
}

void CheckDeviceZones(const Snapshot& snapshot, Findings& findings) {
  const ZoneSet known = snapshot.topology->AllZones();
  std::map<std::pair<std::string, std::int64_t>, std::size_t> strays;
  for (const auto& [kind, pool] : snapshot.kubelet.pod_resources->allocatable.Pools({})) {
    for (const std::int64_t zone : kind.second) {
      if (!known.Contains(zone)) strays[{kind.first, zone}] += pool.healthy;
    }
  }
  for (const auto& [where, count] : strays) {
    findings.push_back({Severity::kWarning, "device-unknown-zone", NodeSubject(snapshot),
                        "the plugin for " + where.first + " puts " + std::to_string(count) +
                            " device(s) on NUMA node " + std::to_string(where.second) +
                            ", which this machine does not have"});
  }
}

void CheckAllocatable(const Snapshot& snapshot, const std::vector<Zone>& zones, Findings& findings) {
  const auto report = [&](const std::string& what) {
    findings.push_back({Severity::kWarning, "stale-allocatable", NodeSubject(snapshot),
                        "the kubelet offers " + what + "; restart it so that it counts again"});
  };
  const Allocation& allocatable = *snapshot.kubelet.pod_resources->allocatable;
  if (const CpuSet gone = allocatable.cpus - snapshot.topology->online; !gone.empty()) {
    report("CPU " + gone.ToString() + ", now offline");
  }
  for (const auto& [key, bytes] : SingleZoneTotals(allocatable.memory)) {
    const auto zone = std::ranges::find(zones, key.first, &Zone::id);
    const bool exists = zone != zones.end() && zone->resources.contains(key.second);
    const Quantity capacity = exists ? zone->resources.at(key.second).capacity : Quantity();
    if (Quantity::Bytes(bytes) <= capacity) continue;
    report(Quantity::Bytes(bytes).ToString() + " of " + key.second + " in zone " + std::to_string(key.first) +
           ", which has " + capacity.ToString());
  }
}

}  // namespace

Findings CheckTopology(const Snapshot& snapshot) {
  const Topology& topology = *snapshot.topology;
  Findings findings;
  CpuSet zoneless = topology.online;
  ZoneSet unaddressable;
  for (const NumaNode& node : topology.nodes) {
    zoneless = zoneless - node.cpus;
    if (node.id > kMaxAddressableZone) unaddressable.Insert(node.id);
  }
  if (!topology.contradictory.empty()) {
    findings.push_back({Severity::kError, "contradictory-topology", NodeSubject(snapshot),
                        "the firmware gives NUMA nodes " + topology.contradictory.ToString() +
                            " some of the CPUs of another node, so nothing is published"});
  }
  if (!zoneless.empty()) {
    findings.push_back({Severity::kWarning, "cpus-without-zone", NodeSubject(snapshot),
                        "CPU " + zoneless.ToString() + " is online but in no NUMA node, so no zone counts it"});
  }
  if (!unaddressable.empty()) {
    findings.push_back({Severity::kWarning, "zone-not-published", NodeSubject(snapshot),
                        "zones " + unaddressable.ToString() +
                            " are left out of the NodeResourceTopology: schedulers address ids up to 63"});
  }
  return findings;
}

Findings CheckHoldings(const Snapshot& snapshot, Managers managers, const Holdings& holdings,
                       const std::vector<Zone>& zones) {
  Findings findings;
  CheckCheckpoints(snapshot, managers, findings);
  CheckConfig(snapshot, findings);
  CheckDeviceZones(snapshot, findings);
  CheckAllocatable(snapshot, zones, findings);
  const KubeletState& kubelet = snapshot.kubelet;
  const bool needs_one_zone = kubelet.config && kubelet.config->topology_policy == "single-numa-node";
  for (const Holding& holding : holdings.pods) {
    CheckUnlistedCpus(holding, findings);
    if (needs_one_zone && kubelet.memory_checkpoint) CheckRestartRisk(holding, zones, findings);
  }
  const std::optional<Instant> torn_since = holdings.history.torn_since;
  if (!holdings.ownerless_cpus.empty() && torn_since && snapshot.taken - *torn_since >= kLeakAfter) {
    findings.push_back({Severity::kWarning, "leaked-cpus", NodeSubject(snapshot),
                        "CPU " + holdings.ownerless_cpus.ToString() +
                            " is outside the shared pool but belongs to no pod; the kubelet will not hand it out"});
  }
  return findings;
}

}  // namespace nodeledger
