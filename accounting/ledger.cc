#include "accounting/ledger.h"

#include <algorithm>

#include "accounting/enforcement/sparing.h"
#include "accounting/pod_findings.h"
#include "accounting/shared_pool.h"
#include "accounting/zone_findings.h"

namespace nodeledger {
namespace {

std::vector<SourceStatus> SourcesOf(const Snapshot& snapshot, const Result<Managers>& managers) {
  const KubeletState& kubelet = snapshot.kubelet;
  std::vector<SourceStatus> sources = {
      {"topology", snapshot.topology.error()},
      {"podresources", managers.error()},
      {"cpuCheckpoint", kubelet.cpu_checkpoint.error(), kubelet.checkpoints_are_off},
      {"memoryCheckpoint", kubelet.memory_checkpoint.error(), kubelet.checkpoints_are_off},
      {"deviceCheckpoint", kubelet.device_checkpoint.error(), kubelet.checkpoints_are_off},
      {"kubeletConfig", kubelet.config.error()},
      {"node", snapshot.node.error()},
      {"pods", snapshot.pods.error()},
      {"cgroups", snapshot.pods_with_cgroups && snapshot.usage_wanted ? snapshot.usage.error()
                                                                      : snapshot.pods_with_cgroups.error()},
  };
  if (snapshot.usage && snapshot.usage->later->sampler_wanted) {
    sources.push_back({"bpf", snapshot.usage->later->ticks.error()});
  }
  if (snapshot.usage && (!snapshot.usage->later->reported || !snapshot.usage->later->reported->empty())) {
    sources.push_back({"kubeletStats", snapshot.usage->later->reported.error()});
  }
  if (snapshot.quotas) {
    const Result<QuotaInputs>& quotas = *snapshot.quotas;
    sources.push_back({"quotas", quotas ? quotas->error : quotas.error()});
  }
  return sources;
}

std::string WhyWithheld(const Snapshot& snapshot, const Result<Managers>& managers) {
  if (!snapshot.topology) return snapshot.topology.error();
  if (!snapshot.topology->contradictory.empty()) return "the firmware puts the same CPUs in several NUMA nodes";
  return managers.error();
}

void AddZones(Ledger& ledger, const Holdings& holdings, bool has_pods) {
  const Snapshot& snapshot = *ledger.snapshot;
  ledger.zones = ComputeZones(snapshot, ledger.managers, holdings);
  Append(ledger.findings, CheckTopology(snapshot));
  if (!ledger.managers) return;
  Append(ledger.findings, CheckHoldings(snapshot, *ledger.managers, holdings, ledger.zones));
  if (snapshot.pods && has_pods) SpreadSharedRequests(ledger.pods, ledger.zones);
  if (snapshot.usage && snapshot.usage->earlier) SumSharedUse(ledger.pods, ledger.zones);
}

void Filter(Ledger& ledger, const LedgerSettings& settings, const History& earlier) {
  const Snapshot& snapshot = *ledger.snapshot;
  std::erase_if(ledger.pods_seen_by_scheduler,
                [&settings](const PodName& pod) { return settings.pod_filter.Excludes(pod); });
  std::vector<Zone>& zones = ledger.filtered_zones.emplace(
      ComputeZones(snapshot, ledger.managers,
                   ReconcileHoldings(snapshot, earlier.holdings, settings.absence_grace, {settings.pod_filter})));
  for (std::size_t i = 0; i < zones.size(); ++i) zones[i].shared_pool = ledger.zones[i].shared_pool;
}

void AddLastingFindings(Ledger& ledger, const History& earlier, Duration persistence) {
  const Snapshot& snapshot = *ledger.snapshot;
  const Instant now = std::max(snapshot.taken, snapshot.usage ? snapshot.usage->later->taken : Instant());
  for (Finding& finding : CheckPods(snapshot, ledger.pods)) {
    const std::pair key(finding.code, finding.subject);
    const auto suspected = earlier.suspected_since.find(key);
    const Instant since = suspected == earlier.suspected_since.end() ? now : suspected->second;
    ledger.history.suspected_since.emplace(key, since);
    if (now - since >= persistence) ledger.findings.push_back(std::move(finding));
  }
}

void AddEnforcement(Ledger& ledger, const SparingRules& rules) {
  const NodeEnforcement& node = ledger.snapshot->enforcement;
  if (!node.problem.empty())
    ledger.findings.push_back(
        {Severity::kWarning, "not-enforcing", "Node/" + ledger.snapshot->node_name, node.problem});
  for (PodEntry& entry : ledger.pods) {
    if (entry.pod == nullptr) continue;
    PodEnforcement& state = entry.enforcement;
    if (const auto known = node.pods.find(entry.pod->uid); known != node.pods.end()) state = known->second;
    if (state.is_left_alone)
      ledger.findings.push_back({Severity::kWarning, "not-capped", entry.Subject(), state.spared});
    if (node.mode != EnforcementMode::kOff && !state.is_left_alone) state.spared = WhySpared(entry, rules);
  }
}

void AddQuotas(Ledger& ledger, const QuotaInputs& inputs) {
  const Snapshot& snapshot = *ledger.snapshot;
  ledger.quotas = ComputeQuotas(inputs, snapshot.wall_time);
  Append(ledger.findings, ledger.quotas.findings);

  Use nothing_yet = inputs.pods && snapshot.usage ? Use::Zero() : Use();
  if (!snapshot.usage || !snapshot.usage->earlier) nothing_yet.cpu.reset();
  ledger.quota_use.resize(ledger.quotas.entries.size(), {nothing_yet});
  std::vector<std::size_t> quotas;
  for (PodEntry& entry : ledger.pods) {
    if (!entry.effective) continue;
    ledger.quotas.QuotasOf(ChargeOf(*entry.pod), quotas);
    for (const std::size_t quota : quotas) {
      entry.quotas.push_back(ledger.quotas.entries[quota].source->id);
      if (entry.measured.sample == nullptr) continue;
      LocalUse& sum = ledger.quota_use[quota];
      sum = {sum.use + Use{entry.is_new ? Quantity() : entry.measured.use.cpu, entry.measured.use.memory},
             sum.pods + 1};
    }
  }
}

}  // namespace

std::string Ledger::ErrorOf(std::string_view source) const {
  const auto status = std::ranges::find(sources, source, &SourceStatus::name);
  return status == sources.end() ? "" : status->error;
}

Ledger BuildLedger(std::shared_ptr<const Snapshot> snapshot, const LedgerSettings& settings, const History& history) {
  Ledger ledger{.snapshot = std::move(snapshot)};
  const Snapshot& now = *ledger.snapshot;
  ledger.managers = ActiveManagers(now.kubelet);
  ledger.sources = SourcesOf(now, ledger.managers);
  ledger.withheld = WhyWithheld(now, ledger.managers);
  ledger.findings = now.findings;

  Holdings holdings = ReconcileHoldings(now, history.holdings, settings.absence_grace,
                                        {.if_may_have_ended = settings.release_if_may_have_ended});
  ledger.unsettled = holdings.unsettled;
  if (!settings.zones_only) ledger.pods = ComputePods(now, ledger.managers, holdings);
  ledger.pods_seen_by_scheduler = PodsSeenByScheduler(now, settings.scheduler_view);
  if (now.topology) AddZones(ledger, holdings, !settings.zones_only);
  if (now.topology && !settings.pod_filter.empty()) Filter(ledger, settings, history);

  ledger.history.holdings = std::move(holdings.history);
  ledger.holdings = std::move(holdings.pods);
  std::erase_if(ledger.holdings, [](const Holding& holding) { return holding.held.empty(); });
  ledger.held = std::move(static_cast<Taken&>(holdings));

  ledger.history.overhead_peaks = history.overhead_peaks;
  ledger.runtime_classes = SummariseRuntimeClasses(ledger.pods, ledger.history.overhead_peaks);
  AddEnforcement(ledger, settings.sparing);
  AddLastingFindings(ledger, history, settings.persistence);
  if (now.quotas && *now.quotas) AddQuotas(ledger, **now.quotas);
  std::ranges::sort(ledger.findings);
  return ledger;
}

}  // namespace nodeledger
