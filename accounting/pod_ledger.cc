#include "accounting/pod_ledger.h"

#include <algorithm>
#include <tuple>

#include "accounting/overhead.h"
#include "accounting/pinning.h"
#include "accounting/pod_cost.h"
#include "accounting/sorted.h"

namespace nodeledger {
namespace {

template <typename Amount>
Amount AmountIn(const std::map<int, Amount>& by_zone, int zone) {
  const auto amount = by_zone.find(zone);
  return amount == by_zone.end() ? Amount() : amount->second;
}

CpuSet HeldCpus(const PodAllocation& held, const std::string& container) {
  const auto allocation = held.find(container);
  return allocation == held.end() ? CpuSet() : allocation->second.cpus;
}

// By the kubelet's rule as well as by its holdings, so that a pod awaiting admission does not flicker through the pool.
bool IsPinned(const Pod& pod, const Container& container, Managers managers, const PodAllocation& held) {
  if (!HeldCpus(held, container.name).empty()) return true;
  return managers.cpu && AsksForOwnCpus(pod, container);
}

Quantity SharedCpuRequest(const Pod& pod, Managers managers, const PodAllocation& held) {
  if (HasEnded(pod.phase)) return {};
  if (!HeldCpus(held, kPodLevelPool).empty()) return pod.overhead.OrZero(kCpu);
  const auto unpinned = [&](const Container& container) {
    return IsPinned(pod, container, managers, held) ? ResourceList() : ChargedRequests(pod, container);
  };
  return PodRequests(pod, unpinned).OrZero(kCpu);
}

PodEntry Identified(const Holding& holding) {
  const Holder& holder = holding.holder;
  PodEntry entry{.kubelet_uid = std::string(holder.uid),
                 .pod = holder.pod,
                 .held = holding.held,
                 .may_have_ended = holding.may_have_ended};
  if (holder.name != nullptr) entry.name = *holder.name;
  return entry;
}

PodEntry Declared(const Holding& holding, const Result<Managers>& managers) {
  const Holder& holder = holding.holder;
  PodEntry entry = Identified(holding);
  if (managers) entry.exclusive_cpus = CpusOf(holding.held);
  entry.unlisted_cpus = holding.UnlistedCpus();
  if (holder.pod == nullptr) return entry;
  entry.qos = holder.pod->qos;
  if (!holder.pod->defect.empty()) return entry;
  entry.effective = EffectiveResources(*holder.pod);
  if (managers) entry.shared_cpu_request = SharedCpuRequest(*holder.pod, *managers, holding.held);
  for (const Container& container : holder.pod->containers) {
    entry.containers.push_back({.name = container.name, .exclusive_cpus = HeldCpus(holding.held, container.name)});
  }
  return entry;
}

void MeasureContainers(PodEntry& entry, const PodWindow& window, const CgroupPass& pass) {
  const bool is_reported = pass.reported && pass.reported->contains(entry.kubelet_uid);
  const auto* reported = is_reported ? &pass.reported->at(entry.kubelet_uid) : nullptr;
  entry.overhead = MeasureOverhead(*entry.pod, window, reported);
  for (std::size_t i = 0; i < entry.containers.size(); ++i) {
    ContainerEntry& container = entry.containers[i];
    if (const CgroupWindow* cgroup = HostCgroupOf(window, entry.pod->containers[i].id)) {
      container.measured = {&cgroup->later(), cgroup->Measure(), cgroup->Throttled()};
    } else if (reported != nullptr && reported->contains(container.name)) {
      container.measured.use = {reported->at(container.name).cpu, reported->at(container.name).memory};
    }
  }
}

void Measure(PodEntry& entry, const PodCgroup& cgroup, const Snapshot& snapshot) {
  const CgroupPass* earlier = snapshot.usage->earlier.get();
  const CgroupPass& later = *snapshot.usage->later;
  const bool existed = earlier != nullptr && earlier->pods.contains(entry.kubelet_uid);
  const PodWindow window = PodWindow::Of(existed ? &earlier->pods.at(entry.kubelet_uid) : nullptr, cgroup);

  if (!entry.qos) entry.qos = cgroup.qos;
  entry.runs_outside_its_cgroup =
      std::ranges::any_of(cgroup.children, [](const auto& child) { return child.second.outside_pod; });
  entry.is_new = earlier != nullptr && !existed;
  if (window.IsUnused() && (entry.pod == nullptr || entry.pod->phase == Phase::kRunning)) {
    entry.measured.sample = &cgroup.total;
    entry.cpu_split = Failure{"its containers do not run in its cgroup"};
    return;
  }
  entry.measured = {&cgroup.total, window.Measure(), window.Throttled()};
  entry.cpu_time = Duration();
  entry.oom_kills = 0;
  for (const CgroupWindow& part : window.parts) {
    entry.cpu_time = Sum(entry.cpu_time, part.later().cpu_time);
    entry.oom_kills = Sum(entry.oom_kills, part.later().oom_kills);
  }
  entry.memory_by_zone = window.MemoryByZone();
  entry.cpu_split = snapshot.topology ? SplitCpuUse(window, entry.exclusive_cpus.value_or(CpuSet()), *snapshot.topology,
                                                    TicksBetween(earlier, later, entry.kubelet_uid))
                                      : Failure{"the topology is unknown"};
  if (entry.effective) MeasureContainers(entry, window, later);
}

void AddMeasurements(std::vector<PodEntry>& entries, const Snapshot& snapshot) {
  const std::map<std::string, PodCgroup>& cgroups = snapshot.usage->later->pods;
  std::set<std::string_view> known;
  for (const PodEntry& entry : entries) known.insert(entry.kubelet_uid);
  std::vector<PodEntry> unnamed;
  for (const auto& [uid, cgroup] : cgroups) {
    // A pass can be older than the pod cache: a cgroup that has gone since belongs to no pod any more.
    const bool remains = !snapshot.pods_with_cgroups || snapshot.pods_with_cgroups->contains(uid);
    if (remains && !known.contains(uid)) unnamed.push_back({.kubelet_uid = uid});
  }
  entries.insert(entries.end(), unnamed.begin(), unnamed.end());
  for (PodEntry& entry : entries) {
    const auto cgroup = cgroups.find(entry.kubelet_uid);
    if (cgroup == cgroups.end()) {
      entry.cpu_split = Failure{"it has no cgroup"};
    } else {
      Measure(entry, cgroup->second, snapshot);
    }
  }
}

}  // namespace

ZoneUse UseByZone(const PodEntry& pod, const std::vector<Zone>& zones) {
  ZoneUse use{.why_no_cpu = pod.cpu_split.error()};
  // Under half a millicore rounds to nothing, wherever it ran.
  if (pod.cpu_split && pod.cpu_split->unplaced * 2 >= StepOf(kCpu)) use.why_no_cpu = "it ran too little to be sampled";
  for (const Zone& zone : zones) {
    Use own;
    if (use.why_no_cpu.empty())
      own.cpu = AmountIn(pod.cpu_split->exclusive, zone.id) + AmountIn(pod.cpu_split->shared, zone.id);
    if (pod.memory_by_zone) own.memory = Quantity::Bytes(AmountIn(*pod.memory_by_zone, zone.id));
    if (!zone.cpus.empty() || own.memory > Quantity()) use.zones[zone.id] = own;
  }
  return use;
}

std::vector<PodEntry> ComputePods(const Snapshot& snapshot, const Result<Managers>& managers,
                                  const Holdings& holdings) {
  std::vector<PodEntry> entries;
  entries.reserve(holdings.pods.size());
  for (const Holding& holding : holdings.pods) {
    if (holding.holder.name != nullptr || !holding.held.empty()) entries.push_back(Declared(holding, managers));
  }
  if (snapshot.usage) {
    AddMeasurements(entries, snapshot);
  } else {
    for (PodEntry& entry : entries) entry.cpu_split = Failure{snapshot.usage.error()};
  }
  return MoveSorted(entries, [](const PodEntry* entry) { return std::tie(entry->name, entry->kubelet_uid); });
}

}  // namespace nodeledger
