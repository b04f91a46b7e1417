#include "accounting/pods/pod_ledger.h"

#include <algorithm>
#include <tuple>

#include "accounting/pods/pod_cost.h"
#include "accounting/usage/overhead.h"
#include "accounting/values/sorted.h"

namespace nodeledger {
namespace {

template <typename Amount>
Amount AmountIn(const std::map<int, Amount>& by_zone, int zone) {
  const auto amount = by_zone.find(zone);
  return amount == by_zone.end() ? Amount() : amount->second;
}

// A finished pod stays in the checkpoints, and before Kubernetes 1.34 in podresources too. Its containers' cgroups are
// removed at once, so they are the evidence to use.
bool MayHaveEnded(const Holder& holder, const Result<UsageWindow>& usage) {
  if (holder.pod != nullptr) return false;
  if (!usage) return true;
  const auto cgroup = usage->later->pods.find(std::string(holder.uid));
  return cgroup == usage->later->pods.end() || cgroup->second.children.empty();
}

PodEntry Declared(const Holding& holding, const Result<Managers>& managers, const Result<UsageWindow>& usage) {
  const Holder& holder = holding.holder;
  PodEntry entry{.kubelet_uid = std::string(holder.uid),
                 .pod = holder.pod,
                 .held = holding.held,
                 .may_have_ended = !holding.held.empty() && MayHaveEnded(holder, usage)};
  if (holder.name != nullptr) entry.name = *holder.name;
  if (managers) entry.exclusive_cpus = CpusOf(holding.held);
  entry.unlisted_cpus = holding.UnlistedCpus();
  entry.kept_cpus = entry.unlisted_cpus;  // the best sign there is, without the pod's spec
  if (holder.pod == nullptr) return entry;
  entry.qos = holder.pod->qos;
  if (!holder.pod->validity) return entry;
  entry.effective = EffectiveResources(*holder.pod);
  entry.kept_cpus = {};
  for (const Container& container : holder.pod->containers) {
    const CpuSet cpus = HeldCpus(holding.held, container.name);
    entry.containers.push_back({.name = container.name, .exclusive_cpus = cpus});
    // An init container comes before any container that reuses its CPUs.
    entry.kept_cpus = container.role == Container::Role::kInit ? entry.kept_cpus | cpus : entry.kept_cpus - cpus;
  }
  entry.kept_cpus = entry.kept_cpus - HeldCpus(holding.held, kPodLevelPool);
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

void Measure(PodEntry& entry, const PodCgroup& cgroup, const UsageWindow& usage, const Result<Topology>& topology) {
  const CgroupPass* earlier = usage.earlier.get();
  const CgroupPass& later = *usage.later;
  const bool existed = earlier != nullptr && earlier->pods.contains(entry.kubelet_uid);
  PodWindow window = PodWindow::Of(existed ? &earlier->pods.at(entry.kubelet_uid) : nullptr, cgroup);
  entry.has_counter_jumped = window.HasCounterJumped(CpuCountOf(topology));
  if (entry.has_counter_jumped) window = PodWindow::Of(nullptr, cgroup);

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
  entry.cpu_split = topology ? SplitCpuUse(window, entry.exclusive_cpus.value_or(CpuSet()), *topology,
                                           TicksBetween(earlier, later, entry.kubelet_uid))
                             : Failure{"the topology is unknown"};
  if (entry.effective) MeasureContainers(entry, window, later);
}

void AddMeasurements(std::vector<PodEntry>& entries, const UsageWindow& usage,
                     const Result<std::set<std::string>>& pods_with_cgroups, const Result<Topology>& topology) {
  const std::map<std::string, PodCgroup>& cgroups = usage.later->pods;
  std::set<std::string_view> known;
  for (const PodEntry& entry : entries) known.insert(entry.kubelet_uid);
  std::vector<PodEntry> unnamed;
  for (const auto& [uid, cgroup] : cgroups) {
    // The pass can be older than the pod cache. Skip a cgroup that has gone since, or a deleted pod would show up
    // unnamed.
    const bool remains = !pods_with_cgroups || pods_with_cgroups->contains(uid);
    if (remains && !known.contains(uid)) unnamed.push_back({.kubelet_uid = uid});
  }
  entries.insert(entries.end(), unnamed.begin(), unnamed.end());
  for (PodEntry& entry : entries) {
    const auto cgroup = cgroups.find(entry.kubelet_uid);
    if (cgroup == cgroups.end()) {
      entry.cpu_split = Failure{"it has no cgroup"};
    } else {
      Measure(entry, cgroup->second, usage, topology);
    }
  }
}

}  // namespace

ZoneUse UseByZone(const PodEntry& pod, const std::vector<Zone>& zones) {
  ZoneUse use{.cpu_split = pod.cpu_split.status()};
  // Use below half a millicore rounds to zero, so it does not matter which zone it ran in.
  if (pod.cpu_split && pod.cpu_split->unplaced * 2 >= StepOf(kCpu))
    use.cpu_split = Failure{"the pod ran too little to be sampled"};
  for (const Zone& zone : zones) {
    Use own;
    if (use.cpu_split) own.cpu = AmountIn(pod.cpu_split->exclusive, zone.id) + AmountIn(pod.cpu_split->shared, zone.id);
    if (pod.memory_by_zone) own.memory = Quantity::Bytes(AmountIn(*pod.memory_by_zone, zone.id));
    if (!zone.cpus.empty() || own.memory > Quantity()) use.zones[zone.id] = own;
  }
  return use;
}

std::vector<PodEntry> ComputePods(const ZoneLedger& scan, const Result<UsageWindow>& usage,
                                  const Result<std::set<std::string>>& pods_with_cgroups) {
  std::vector<PodEntry> entries;
  entries.reserve(scan.holdings.pods.size());
  for (const Holding& holding : scan.holdings.pods) {
    if (holding.holder.name != nullptr || !holding.held.empty())
      entries.push_back(Declared(holding, scan.managers, usage));
  }
  if (usage) {
    AddMeasurements(entries, *usage, pods_with_cgroups, scan.snapshot->topology);
  } else {
    for (PodEntry& entry : entries) entry.cpu_split = usage.failure();
  }
  return MoveSorted(entries, [](const PodEntry* entry) { return std::tie(entry->name, entry->kubelet_uid); });
}

}  // namespace nodeledger
