#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "accounting/dra/inventory.h"
#include "accounting/measurements.h"
#include "accounting/noise/pinned_noise.h"
#include "accounting/pods/alignment.h"
#include "accounting/usage/cpu_split.h"
#include "accounting/usage/usage.h"
#include "accounting/zone_ledger.h"

namespace nodeledger {

// `sample` points into the usage window, which the Ledger keeps alive.
struct Measured {
  const CgroupSample* sample = nullptr;  // null without a cgroup on the host
  Use use;
  std::optional<double> throttled;
};

struct ContainerEntry {
  std::string name;
  CpuSet exclusive_cpus;
  Measured measured;
};

struct PodEntry {
  std::optional<PodName> name;
  std::string kubelet_uid;
  const Pod* pod = nullptr;  // null if the API server does not show the pod; the Ledger keeps it alive
  std::optional<Qos> qos;
  std::optional<Resources> effective;
  PodAllocation held;
  std::optional<CpuSet> exclusive_cpus;
  CpuSet unlisted_cpus;         // the part of `exclusive_cpus` that podresources omits
  CpuSet kept_cpus;             // the part of `exclusive_cpus` that only init containers were given
  bool may_have_ended = false;  // it holds something, its phase is unknown, and no container is seen running

  dra::PodDevices claimed;
  std::optional<Alignment> alignment;  // empty if the pod holds nothing

  Measured measured;
  bool is_new = false;               // its cgroup appeared during the window, so sums over pods leave its CPU use out
  bool has_counter_jumped = false;   // see PodWindow::HasCounterJumped; the pod's rates are then unknown
  std::optional<Duration> cpu_time;  // since the pod began
  std::optional<std::uint64_t> oom_kills;
  Result<CpuSplit> cpu_split;
  std::optional<std::map<int, std::uint64_t>> memory_by_zone;
  Use overhead;
  bool runs_outside_its_cgroup = false;
  std::vector<PinnedNoise> pinned;
  CpuSet noisy_cpus;  // those that a finding is about
  PodEnforcement enforcement;
  std::vector<ContainerEntry> containers;
  std::vector<std::string> quotas;  // ids, nearest first

  [[nodiscard]] std::string Label() const { return name ? name->ns + '/' + name->name : kubelet_uid; }
  // An empty `ns` matches every pod.
  [[nodiscard]] bool IsIn(const std::string& ns) const { return ns.empty() || (name && name->ns == ns); }
  [[nodiscard]] std::string Subject() const { return "Pod/" + Label(); }
  // The exclusive CPUs that it has from the kubelet or from DRA.
  [[nodiscard]] CpuSet OwnedCpus() const { return CpusOf(held) | claimed.cpus; }
};

struct ZoneUse {
  std::map<int, Use> zones;  // memory here is anonymous and file pages, not the working set
  Status cpu_split;          // fails if the CPU use per zone is unknown
};

// A pod's use in each zone that has CPUs or some of its memory.
ZoneUse UseByZone(const PodEntry& pod, const std::vector<Zone>& zones);

// One entry for each pod that the API, podresources or the cgroup tree shows, ordered by name.
std::vector<PodEntry> ComputePods(const ZoneLedger& scan, const Result<UsageWindow>& usage,
                                  const Result<std::set<std::string>>& pods_with_cgroups);

}  // namespace nodeledger
