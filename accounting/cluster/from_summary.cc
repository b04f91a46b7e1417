#include "accounting/cluster/from_summary.h"

#include <algorithm>

#include "accounting/kubelet/admission/admit.h"
#include "accounting/pods/pod_alignment.h"

namespace nodeledger {
namespace {

// Within a kind, the held devices have the lowest numbers.
void AddDevices(const DeviceKind& kind, std::size_t first, std::size_t end, Devices& devices) {
  std::string zones;
  for (const std::int64_t zone : kind.second) zones += std::to_string(zone) + ',';
  for (std::size_t number = first; number < end; ++number)
    devices[{kind.first, zones + std::to_string(number)}] = kind.second;
}

Allocation AllocatableOf(const ManagerSummary& managers) {
  Allocation allocatable{.cpus = managers.allocatable_cpus};
  for (const auto& [key, bytes] : managers.allocatable_memory)
    allocatable.memory.push_back({key.second, bytes, {key.first}});
  for (const auto& [kind, pool] : managers.devices)
    AddDevices(kind, pool.held_but_unhealthy, pool.held_but_unhealthy + pool.healthy, allocatable.devices);
  return allocatable;
}

Taken TakenOf(const ManagerSummary& managers) {
  Taken taken{managers.held_cpus, managers.held_memory};
  for (const auto& [kind, pool] : managers.devices)
    AddDevices(kind, 0, pool.held_but_unhealthy + pool.healthy - pool.free, taken.devices);
  return taken;
}

// `numbered` counts the devices of the pods so far.
PodAllocation AllocationOf(const PodSummary& pod, std::map<DeviceKind, std::size_t>& numbered) {
  PodAllocation held;
  std::map<DeviceKind, std::size_t> next = numbered;
  for (const ContainerGrant& grant : pod.grants) {
    Allocation& own = held[grant.container] = {grant.cpus, grant.memory};
    for (const auto& [kind, count] : grant.devices) {
      AddDevices(kind, next[kind], next[kind] + count, own.devices);
      numbered[kind] = std::max(numbered[kind], next[kind] + count);
      if (!grant.is_init) next[kind] += count;  // a later container reuses an init container's devices
    }
  }
  return held;
}

Result<ManagerState> ManagerStateOf(const NodeSummary& summary) {
  if (!summary.managers) return summary.managers.failure();
  const ManagerSummary& managers = *summary.managers;
  Status completeness = managers.config.status();
  completeness.Update(managers.completeness);
  return ManagerState{.topology = managers.topology,
                      .config = managers.config ? *managers.config : KubeletConfig(),
                      .rules = summary.Rules(),
                      .active = summary.ActiveManagers(),
                      .allocatable = AllocatableOf(managers),
                      .held = TakenOf(managers),
                      .memory_groups = managers.memory_groups,
                      .partly_unhealthy = managers.partly_unhealthy,
                      .completeness = std::move(completeness)};
}

Snapshot SnapshotOf(const std::string& node_name, const NodeSummary& summary, Result<PodList> pods) {
  Snapshot snapshot{.node_name = node_name, .pods = std::move(pods)};
  if (summary.allocatable) snapshot.node = Node{node_name, "", *summary.allocatable, summary.kubelet_version};
  for (const PodSummary& pod : summary.pods) snapshot.logged_names[pod.label] = pod.Name().value_or(PodName());
  if (!summary.managers) {
    snapshot.topology = summary.managers.failure();
    return snapshot;
  }
  snapshot.topology = summary.managers->topology;
  snapshot.kubelet.config = summary.managers->config;
  snapshot.kubelet.pod_resources = PodResources{.allocatable = AllocatableOf(*summary.managers)};
  return snapshot;
}

std::vector<Holding> HoldingsOf(const NodeSummary& summary, const Snapshot& snapshot) {
  std::map<std::string, Holding> by_label;
  std::map<DeviceKind, std::size_t> numbered;
  for (const PodSummary& pod : summary.pods) {
    const auto& [label, name] = *snapshot.logged_names.find(pod.label);
    Holding& holding = by_label[label];
    holding.held = AllocationOf(pod, numbered);
    holding.holder.is_listed = true;
    holding.holder.listed[""].cpus = pod.Cpus() - pod.unlisted_cpus;
    if (name.name.empty()) {
      holding.holder.uid = label;
    } else {
      holding.holder.name = &name;
    }
  }
  for (const auto& pod : snapshot.pods ? *snapshot.pods : PodList()) {
    Holder& holder = by_label[pod->name.ns + '/' + pod->name.name].holder;
    std::tie(holder.uid, holder.name, holder.pod) = std::tuple(std::string_view(pod->uid), &pod->name, pod.get());
  }
  std::vector<Holding> holdings;
  holdings.reserve(by_label.size());
  for (auto& [label, holding] : by_label) holdings.push_back(std::move(holding));
  return holdings;
}

}  // namespace

AdmissionState StateOf(const NodeSummary& summary) {
  AdmissionState node{
      .managers = ManagerStateOf(summary), .allocatable = summary.allocatable, .rules = summary.Rules()};
  std::map<DeviceKind, std::size_t> numbered;
  for (const PodSummary& pod : summary.pods) {
    ResourceList requests = pod.requests.value_or(ResourceList());
    if (pod.requests) requests[kPodSlots] = Quantity::Units(1);
    AddResident(node, {pod.Name(), pod.label, AllocationOf(pod, numbered), std::move(requests), pod.may_have_ended});
  }
  if (!summary.other_requests.empty()) AddResident(node, {.label = "other pods", .requests = summary.other_requests});
  return node;
}

Ledger LedgerOf(const std::string& node_name, const NodeSummary& summary, Result<PodList> pods) {
  const auto snapshot = std::make_shared<const Snapshot>(SnapshotOf(node_name, summary, std::move(pods)));
  const auto scan = std::make_shared<ZoneLedger>(ZoneLedger{
      .snapshot = snapshot,
      .sources = {{"cgroups"}},
      .managers = snapshot->topology.status() ? Result(summary.ActiveManagers()) : summary.managers.failure(),
      .soundness = summary.managers.status()});
  scan->holdings.pods = HoldingsOf(summary, *snapshot);
  if (summary.managers) {
    static_cast<Taken&>(scan->holdings) = TakenOf(*summary.managers);
    scan->zones = ComputeZones(*snapshot, scan->managers, scan->holdings);
  }
  const auto measurements = std::make_shared<Measurements>();
  measurements->usage = Failure{"it is measured only on the node itself", Failure::Kind::kNotRequested};
  measurements->dra = summary.dra ? Failure{"its node has not published them yet"} : summary.dra.failure();
  Ledger ledger = BuildLedger(scan, measurements, {});
  ledger.findings = summary.findings;
  for (PodEntry& entry : ledger.pods) {
    const auto pod = std::ranges::find(summary.pods, entry.Label(), &PodSummary::label);
    entry.may_have_ended = pod != summary.pods.end() && pod->may_have_ended;
    if (pod != summary.pods.end() && pod->claimed) entry.claimed = {*pod->claimed};
    if (pod != summary.pods.end()) entry.noisy_cpus = pod->noisy_cpus;
  }
  for (const auto& [key, bytes] : summary.managers ? summary.managers->really_free : MemoryByZone())
    ledger.really_free[key] = {bytes, true};
  if (summary.dra) ledger.devices = dra::Inventory{.figures = summary.dra->figures};
  AlignPods(ledger);
  return ledger;
}

}  // namespace nodeledger
