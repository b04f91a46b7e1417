#pragma once

#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

#include "accounting/usage/cgroup_sample.h"
#include "accounting/zone_ledger.h"
#include "cgroups/life_watcher.h"
#include "cgroups/pod_cgroups.h"
#include "collectors/kubelet/background_retry.h"
#include "collectors/kubelet/endpoint.h"
#include "collectors/usage/cpu_sampler.h"

namespace nodeledger {

struct UsageSettings {
  bool use_bpf = true;
  std::string stats_url;  // the kubelet's /stats/summary; may be empty
  KubeletAccess kubelet;
};

// Makes passes over the pods' cgroups, and adds the BPF sampler's ticks to each pass. Thread-safe.
class UsageCollector {
 public:
  UsageCollector(cgroups::PodCgroups& cgroups, UsageSettings settings)
      : cgroups_(cgroups),
        settings_(std::move(settings)),
        stats_([this](const std::stop_token& stop) { return AskStats(stop); }) {}

  // From now on, each pass also says which pods began and ended since the last one. Call it before the first pass.
  void WatchLives() { lives_.emplace(); }

  // Makes the sampler sample the ledger's shared pool, except isolated CPUs. Workloads on exclusive or isolated CPUs
  // must not be interrupted. Loads the sampler first if this host needs it.
  void Follow(const ZoneLedger& ledger);

  // Reads every pod's cgroups. Also calls /stats/summary, but only if one of `pods` has containers without a host
  // cgroup.
  // Throws std::runtime_error if there is no cgroup tree. See PodCgroups::ReadAll for `earlier` and `reading`.
  std::shared_ptr<const CgroupPass> Pass(const Result<PodList>& pods, const std::stop_token& stop,
                                         const CgroupPass* earlier = nullptr, cgroups::IdleReading reading = {});

 private:
  void LoadSampler(const Topology& topology);
  [[nodiscard]] ReportedPods AskStats(const std::stop_token& stop) const;

  cgroups::PodCgroups& cgroups_;
  const UsageSettings settings_;
  BackgroundRetry<ReportedPods> stats_;  // used only by the thread that calls Pass
  std::optional<cgroups::LifeWatcher> lives_;
  std::mutex mutex_;                      // guards all below
  std::optional<ZoneSet> sampler_zones_;  // the zones when LoadSampler last made its decision
  bool sampler_wanted_ = false;
  Result<std::shared_ptr<CpuSampler>> sampler_ = Failure{"the BPF sampler is not loaded"};
};

}  // namespace nodeledger
