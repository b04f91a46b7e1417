#include "collectors/usage/usage_collector.h"

#include <algorithm>

#include "accounting/usage/overhead.h"
#include "collectors/usage/kubelet_stats.h"

namespace nodeledger {
namespace {

Result<CpuSet> CpusToSample(const ZoneLedger& ledger) {
  if (!ledger.managers || !ledger.snapshot->topology)
    return Failure{"the shared pool is unknown while the kubelet does not answer"};
  CpuSet pool;
  for (const Zone& zone : ledger.zones) pool |= zone.shared_pool.cpus.value_or(CpuSet());
  return pool - ledger.snapshot->topology->isolated;
}

bool NeedsKubeletStats(const PodList& pods, const CgroupPass& pass) {
  return std::ranges::any_of(pods, [&pass](const auto& pod) {
    const auto cgroup = pass.pods.find(pod->KubeletUid());
    // A pod without a RuntimeClass is not sandboxed: a missing cgroup only means that a container has just ended.
    return !pod->runtime_class.empty() && cgroup != pass.pods.end() && HasSandboxedContainers(*pod, cgroup->second);
  });
}

}  // namespace

void UsageCollector::LoadSampler(const Topology& topology) {
  const ZoneSet zones = topology.ZonesOf(topology.online);
  if (zones == sampler_zones_) return;
  const Result<cgroups::Mount> mount = Attempt([this] { return cgroups_.CpuMount(); });
  if (!mount) return;
  sampler_zones_ = zones;
  sampler_wanted_ = settings_.use_bpf && mount->is_v2 && zones.size() > 1;
  if (!settings_.use_bpf) {
    sampler_ = Failure{"the BPF sampler is switched off"};
  } else if (!sampler_wanted_) {
    sampler_ = Failure{"the BPF sampler is for cgroup v2 on machines with several zones"};
  } else if (!cgroups::IsLiveV2(mount->path)) {
    sampler_ = Failure{"the BPF sampler needs a live cgroup tree, and " + mount->path + " is a copy"};
  } else {
    sampler_ = Attempt([&zones] { return std::make_shared<CpuSampler>(zones); });
  }
}

ReportedPods UsageCollector::AskStats(const std::stop_token& stop) const {
  return ParseStatsSummary(GetFromKubelet(settings_.stats_url, settings_.kubelet, stop));
}

void UsageCollector::Follow(const ZoneLedger& ledger) {
  for (const Holding& holding : ledger.holdings.pods) {
    const Pod* pod = holding.holder.pod;
    if (lives_ && pod != nullptr && HasEnded(pod->phase)) lives_->ReadLast(std::string(holding.holder.uid));
  }
  const std::lock_guard lock(mutex_);
  if (ledger.snapshot->topology) LoadSampler(*ledger.snapshot->topology);
  if (sampler_) (*sampler_)->SampleOnly(CpusToSample(ledger));
}

std::shared_ptr<const CgroupPass> UsageCollector::Pass(const Result<PodList>& pods, const std::stop_token& stop,
                                                       const CgroupPass* earlier, cgroups::IdleReading reading) {
  auto pass = std::make_shared<CgroupPass>();
  // Read the node's counter before the pods', so that their difference never shows time that some pod has used.
  if (lives_) pass->node_cpu_time = cgroups_.ReadNodeCpuTime();
  pass->taken = std::chrono::steady_clock::now();
  pass->pods = cgroups_.ReadAll(earlier, reading);
  if (lives_) {
    pass->lives = lives_->Take();
    lives_->Follow(cgroups_.CpuMount(), cgroups_.Roots(), pass->pods);
  }
  {
    const std::lock_guard lock(mutex_);
    pass->sampler_wanted = sampler_wanted_;
    pass->ticks = sampler_ ? (*sampler_)->Count(pass->pods) : sampler_.failure();
  }
  if (pods && NeedsKubeletStats(*pods, *pass)) {
    if (settings_.stats_url.empty()) {
      pass->reported =
          Failure{"some containers run inside a sandbox; pass --kubelet-stats-uri to measure their overhead"};
    } else {
      pass->reported = stats_.Get(stop);
    }
  }
  return pass;
}

}  // namespace nodeledger
