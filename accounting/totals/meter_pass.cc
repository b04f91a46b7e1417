#include "accounting/totals/meter_pass.h"

#include <algorithm>
#include <cmath>

#include "accounting/pods/pod_cost.h"

namespace nodeledger {
namespace {

// Bounds the memory on a node whose cgroups cannot be read, where no pass ever comes.
constexpr std::size_t kMostRecentPods = 5000;

MeteredPod MeteredPodOf(const Pod& pod, const Snapshot& snapshot) {
  MeteredPod metered{pod.uid, std::make_shared<const Binding>(Binding::Of(pod)), EffectiveResources(pod).requests};
  // The kubelet sets the start time, so it is on this node's clock.
  if (pod.start_time) {
    metered.started = snapshot.taken - std::clamp<std::chrono::seconds>(snapshot.wall_time - *pod.start_time, {},
                                                                        std::chrono::days(3650));
  }
  return metered;
}

PodReading RatesOf(const PodEntry& entry) {
  PodReading reading{.use = entry.measured.use, .overhead = entry.overhead};
  if (const auto share = entry.measured.throttled) reading.throttled_percent = std::lround(*share * 100);
  if (entry.enforcement != PodEnforcement()) reading.enforcement = std::make_shared<PodEnforcement>(entry.enforcement);
  return reading;
}

}  // namespace

void RecentPods::NoteScan(const ZoneLedger& scan) {
  for (const Holding& holding : scan.holdings.pods) {
    const Holder& holder = holding.holder;
    if (holder.pod == nullptr) continue;
    auto known = pods_.find(holder.uid);
    if (known == pods_.end()) {
      if (pods_.size() >= kMostRecentPods) continue;
      known = pods_.emplace(holder.uid, Entry{MeteredPodOf(*holder.pod, *scan.snapshot)}).first;
    }
    std::size_t& pinned = known->second.pod.pinned_cpus;
    if (pinned == 0 && !holding.held.empty()) pinned = CpusOf(holding.held).size();
  }
}

std::optional<MeterPass> RecentPods::NextPass(const Ledger& ledger) {
  const Result<UsageWindow>& usage = ledger.measurements->usage;
  if (!usage) return std::nullopt;
  const CgroupPass& read = *usage->later;
  MeterPass pass{read.taken, usage->earlier && ledger.snapshot().pods, CpuCountOf(ledger.snapshot().topology),
                 read.node_cpu_time};
  for (const auto& [uid, life] : read.lives) {
    if (life.ended || read.pods.contains(uid)) pass.cgroups[uid].life = life;
  }
  for (const auto& [uid, cgroup] : read.pods) {
    PodLife& life = pass.cgroups[uid].life;
    // A cgroup can be removed just after the pass has read it, so its end stands.
    life = {life.began, life.ended, read.taken, cgroup.total.cpu_time, cgroup.total.inode};
  }

  for (auto& [uid, entry] : pods_) ++entry.passes_missed;
  for (const PodEntry& entry : ledger.pods) {
    if (entry.pod != nullptr) {
      Entry& known = pods_[entry.kubelet_uid];
      const std::size_t pinned_before = known.pod.pinned_cpus;
      known = {MeteredPodOf(*entry.pod, ledger.snapshot())};
      // The kubelet releases the CPUs of a finished pod before it removes the cgroup.
      const bool is_settled = entry.exclusive_cpus && !HasEnded(entry.pod->phase);
      known.pod.pinned_cpus = is_settled ? entry.exclusive_cpus->size() : pinned_before;
    }
    if (entry.measured.sample == nullptr) continue;
    MeteredCgroup& cgroup = pass.cgroups[entry.kubelet_uid];
    cgroup.life.cpu_time = entry.cpu_time;
    cgroup.reading = RatesOf(entry);
  }
  for (auto& [uid, cgroup] : pass.cgroups) {
    if (const auto known = pods_.find(uid); known != pods_.end()) cgroup.pod = known->second.pod;
  }
  std::erase_if(pods_, [](const auto& entry) { return entry.second.passes_missed > 1; });
  return pass;
}

}  // namespace nodeledger
