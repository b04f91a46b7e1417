#include "accounting/ledger.h"

#include <algorithm>

#include "accounting/enforcement/sparing.h"
#include "accounting/pods/pod_findings.h"
#include "accounting/zones/shared_pool.h"

namespace nodeledger {
namespace {

void AddSources(Ledger& ledger, const Result<std::set<std::string>>& pods_with_cgroups) {
  const Measurements& measured = *ledger.measurements;
  std::vector<SourceStatus>& sources = ledger.sources = ledger.scan->sources;
  Status& cgroups = std::ranges::find(sources, "cgroups", &SourceStatus::name)->status = pods_with_cgroups.status();
  if (measured.usage.IsRequested()) cgroups.Update(measured.usage.status());
  if (measured.usage) {
    const CgroupPass& pass = *measured.usage->later;
    if (pass.sampler_wanted) sources.push_back({"bpf", pass.ticks.status()});
    if (!pass.reported || !pass.reported->empty()) sources.push_back({"kubeletStats", pass.reported.status()});
  }
  if (measured.quotas.IsRequested())
    sources.push_back({"quotas", measured.quotas ? measured.quotas->completeness : measured.quotas.status()});
}

void AddSharedPools(Ledger& ledger) {
  const ZoneLedger& scan = *ledger.scan;
  const Result<UsageWindow>& usage = ledger.measurements->usage;
  ledger.zones = scan.zones;
  if (!scan.managers) return;
  if (ledger.snapshot().pods) SpreadSharedRequests(scan.holdings, *scan.managers, ledger.zones);
  if (usage && usage->earlier) SumSharedUse(ledger.pods, ledger.zones);
}

void AddLastingFindings(Ledger& ledger, const History& earlier, Duration persistence) {
  const Snapshot& snapshot = ledger.snapshot();
  const Result<UsageWindow>& usage = ledger.measurements->usage;
  const Instant now = std::max(snapshot.taken, usage ? usage->later->taken : Instant());
  for (Finding& finding : CheckPods(snapshot, ledger.pods)) {
    const std::pair key(finding.code, finding.subject);
    const auto suspected = earlier.suspected_since.find(key);
    const Instant since = suspected == earlier.suspected_since.end() ? now : suspected->second;
    ledger.history.suspected_since.emplace(key, since);
    if (now - since >= persistence) ledger.findings.push_back(std::move(finding));
  }
}

// A jump lasts for one window, so these findings cannot wait like the other findings about pods.
void AddCounterFindings(Ledger& ledger) {
  for (const PodEntry& entry : ledger.pods) {
    if (!entry.has_counter_jumped) continue;
    ledger.findings.push_back({Severity::kWarning, "counter-jump", entry.Subject(),
                               "the kernel's count of the pod's CPU time fell, or rose faster than this node's CPUs "
                               "allow; that reading is not counted"});
  }
}

void AddEnforcement(Ledger& ledger, const SparingRules& rules) {
  const NodeEnforcement& node = ledger.measurements->enforcement;
  if (!node.health)
    ledger.findings.push_back(
        {Severity::kWarning, "not-enforcing", "Node/" + ledger.snapshot().node_name, node.health.error()});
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
  const Snapshot& snapshot = ledger.snapshot();
  const Result<UsageWindow>& usage = ledger.measurements->usage;
  ledger.quotas = ComputeQuotas(inputs, snapshot.wall_time);
  Append(ledger.findings, ledger.quotas.findings);

  Use nothing_yet = inputs.pods && usage ? Use::Zero() : Use();
  if (!usage || !usage->earlier) nothing_yet.cpu.reset();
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

Status Ledger::StatusOfSource(std::string_view name) const {
  const auto source = std::ranges::find(sources, name, &SourceStatus::name);
  return source == sources.end() ? Status() : source->status;
}

Ledger BuildLedger(std::shared_ptr<const ZoneLedger> scan, std::shared_ptr<const Measurements> measurements,
                   const LedgerSettings& settings, const History& history) {
  Ledger ledger{std::move(scan), std::move(measurements)};
  const Measurements& measured = *ledger.measurements;
  const Result<std::set<std::string>>& pods_with_cgroups =
      measured.pods_with_cgroups.IsRequested() ? measured.pods_with_cgroups : ledger.snapshot().pods_with_cgroups;
  AddSources(ledger, pods_with_cgroups);
  ledger.findings = ledger.scan->findings;
  ledger.pods = ComputePods(*ledger.scan, measured.usage, pods_with_cgroups);
  AddSharedPools(ledger);
  ledger.history.overhead_peaks = history.overhead_peaks;
  ledger.runtime_classes = SummariseRuntimeClasses(ledger.pods, ledger.history.overhead_peaks);
  AddEnforcement(ledger, settings.sparing);
  AddLastingFindings(ledger, history, settings.persistence);
  AddCounterFindings(ledger);
  if (measured.quotas) AddQuotas(ledger, *measured.quotas);
  std::ranges::sort(ledger.findings);
  return ledger;
}

Ledger BuildLedger(Observation observation, const ZoneSettings& settings) {
  return BuildLedger(std::make_shared<const ZoneLedger>(
                         BuildZoneLedger(std::make_shared<const Snapshot>(std::move(observation.snapshot)), settings)),
                     std::make_shared<const Measurements>(std::move(observation.measurements)), {});
}

}  // namespace nodeledger
