#include "accounting/zone_ledger.h"

#include <algorithm>

#include "accounting/kubelet/pinning.h"
#include "accounting/zones/shared_pool.h"
#include "accounting/zones/zone_findings.h"

namespace nodeledger {
namespace {

std::vector<SourceStatus> SourcesOf(const Snapshot& snapshot, const Result<Managers>& managers) {
  const KubeletState& kubelet = snapshot.kubelet;
  return {
      {"topology", snapshot.topology.status()},
      {"podresources", managers.status()},
      {"cpuCheckpoint", kubelet.cpu_checkpoint.status()},
      {"memoryCheckpoint", kubelet.memory_checkpoint.status()},
      {"deviceCheckpoint", kubelet.device_checkpoint.status()},
      {"kubeletConfig", kubelet.config ? kubelet.config_source : kubelet.config.status()},
      {"node", snapshot.node.status()},
      {"pods", snapshot.pods.status()},
      {"cgroups", snapshot.pods_with_cgroups.status()},
  };
}

Status CheckSoundness(const Snapshot& snapshot, const Result<Managers>& managers) {
  if (!snapshot.topology) return snapshot.topology.status();
  if (!snapshot.topology->contradictory.empty())
    return Failure{"the firmware gives several NUMA nodes partly the same CPUs", Failure::Kind::kInvalid};
  return managers.status();
}

void AddZones(ZoneLedger& ledger, bool sums_shared_requests) {
  const Snapshot& snapshot = *ledger.snapshot;
  ledger.zones = ComputeZones(snapshot, ledger.managers, ledger.holdings);
  Append(ledger.findings, CheckTopology(snapshot));
  if (!ledger.managers) return;
  Append(ledger.findings, CheckHoldings(snapshot, *ledger.managers, ledger.holdings, ledger.zones));
  if (snapshot.pods && sums_shared_requests) SpreadSharedRequests(ledger.holdings, *ledger.managers, ledger.zones);
}

void AddFilteredZones(ZoneLedger& ledger, const ZoneSettings& settings, const HoldingHistory& history) {
  const Snapshot& snapshot = *ledger.snapshot;
  const PodFilter& filter = settings.pod_filter;
  std::erase_if(ledger.pods_seen_by_scheduler, [&filter](const PodName* pod) { return filter.Excludes(*pod); });
  const Holdings holdings = ReconcileHoldings(snapshot, history, settings.absence_grace, [&filter](const Holder& pod) {
    return pod.name != nullptr && filter.Excludes(*pod.name);
  });
  std::vector<Zone>& zones = ledger.filtered_zones.emplace(ComputeZones(snapshot, ledger.managers, holdings));
  for (std::size_t i = 0; i < zones.size(); ++i) zones[i].shared_pool = ledger.zones[i].shared_pool;
}

}  // namespace

ZoneLedger BuildZoneLedger(std::shared_ptr<const Snapshot> snapshot, const ZoneSettings& settings,
                           const HoldingHistory& history) {
  ZoneLedger ledger{.snapshot = std::move(snapshot)};
  const Snapshot& now = *ledger.snapshot;
  ledger.managers = ActiveManagers(now.kubelet);
  if (ledger.managers && now.kubelet.config)
    ledger.managers->pod_level = PodLevelPinningOf(now.Rules(), *now.kubelet.config);
  ledger.sources = SourcesOf(now, ledger.managers);
  ledger.soundness = CheckSoundness(now, ledger.managers);
  ledger.findings = now.findings;
  ledger.holdings = ReconcileHoldings(now, history, settings.absence_grace);
  ledger.scheduler_view = settings.scheduler_view;
  ledger.pods_seen_by_scheduler = PodsSeenByScheduler(now, settings.scheduler_view);
  if (now.topology) AddZones(ledger, settings.sums_shared_requests);
  if (now.topology && !settings.pod_filter.empty()) AddFilteredZones(ledger, settings, history);
  std::ranges::sort(ledger.findings);
  return ledger;
}

}  // namespace nodeledger
