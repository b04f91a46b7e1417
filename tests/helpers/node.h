#pragma once

// A made-up node, as Snapshots: zone 0 has CPUs 0-3, of which 0 is reserved, and zone 1 has 4-7. Each has 10Gi, of
// which pods may have 8Gi.

#include "accounting/ledger.h"
#include "helpers/values.h"

namespace nodeledger {

inline constexpr std::uint64_t kGi = 1ULL << 30U;

inline Topology TwoZones() {
  return {.nodes = {{0, {0, 1, 2, 3}, 10 * kGi}, {1, {4, 5, 6, 7}, 10 * kGi}}, .online = *CpuSet::Parse("0-7")};
}

inline Snapshot EmptyNode() {
  const Allocation allocatable{*CpuSet::Parse("1-7"), {{kMemory, 8 * kGi, {0}}, {kMemory, 8 * kGi, {1}}}};
  return {.node_name = "node",
          .topology = TwoZones(),
          .pods = PodList(),
          .kubelet = {.config = KubeletConfig{.topology_policy = "single-numa-node"},
                      .pod_resources = PodResources{.allocatable = allocatable},
                      .cpu_checkpoint = CpuCheckpoint{true, *CpuSet::Parse("0-7")},
                      .memory_checkpoint = MemoryCheckpoint{true},
                      .device_checkpoint = DeviceCheckpoint()},
          .pods_with_cgroups = std::set<std::string>()};
}

// A running pod with one container, `main`, whose runtime id is "c". Its UID is its name.
inline Pod RunningPod(const std::string& name, const Resources& resources = {}) {
  return {.name = {"default", name},
          .uid = name,
          .node = "node",
          .phase = Phase::kRunning,
          .qos = Qos::kBurstable,
          .containers = {{.name = "main", .spec = resources, .id = "c"}}};
}

inline void AddPod(Snapshot& node, const Pod& pod) { node.pods->push_back(std::make_shared<Pod>(pod)); }

inline void Checkpoint(Snapshot& node, const std::string& uid, const CpuSet& cpus) {
  node.kubelet.cpu_checkpoint->pods[uid]["main"].cpus = cpus;
  node.kubelet.cpu_checkpoint->default_cpus = node.kubelet.cpu_checkpoint->default_cpus - cpus;
}

inline void List(Snapshot& node, const std::string& name, const CpuSet& cpus) {
  node.kubelet.pod_resources->pods.push_back({{"default", name}, {{"main", {cpus}}}});
}

// A node with these pods, each of which has a cgroup named after its UID.
inline Ledger LedgerWithCgroups(const std::vector<Pod>& pods) {
  Snapshot node = EmptyNode();
  const auto pass = std::make_shared<CgroupPass>();
  for (const Pod& pod : pods) {
    AddPod(node, pod);
    pass->pods[pod.uid].total = {.path = pod.uid, .cpu_time = 1s};
  }
  return BuildLedger({std::move(node), {.usage = UsageWindow{.later = pass}}});
}

// Builds one Ledger after another, with the agent's grace periods.
class Scans {
 public:
  const Ledger& At(Duration time, Snapshot node, Measurements measurements = {}) {
    node.taken = Instant() + 1h + time;
    const auto scan = std::make_shared<const ZoneLedger>(
        BuildZoneLedger(std::make_shared<Snapshot>(std::move(node)), {10s},
                        ledger_.scan ? ledger_.scan->holdings.history : HoldingHistory()));
    ledger_ = BuildLedger(scan, std::make_shared<Measurements>(std::move(measurements)), {30s}, ledger_.history);
    return ledger_;
  }

 private:
  Ledger ledger_;
};

}  // namespace nodeledger
