#include "accounting/ledger.h"

#include <algorithm>

#include "accounting/enforcement/sparing.h"
#include "accounting/noise/noise_findings.h"
#include "accounting/pods/pod_alignment.h"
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
  if (measured.dra.IsRequested())
    sources.push_back({"dra", measured.dra ? measured.dra->claims_status : measured.dra.status()});
  if (measured.quotas.IsRequested())
    sources.push_back({"quotas", measured.quotas ? measured.quotas->completeness : measured.quotas.status()});
}

void AddDevices(Ledger& ledger) {
  const Snapshot& snapshot = ledger.snapshot();
  const Result<dra::Inputs>& inputs = ledger.measurements->dra;
  std::vector<PodEntry*> claimants;
  std::vector<const Pod*> pods;
  for (PodEntry& entry : ledger.pods) {
    if (entry.pod == nullptr || entry.pod->claims.empty() || HasEnded(entry.pod->phase)) continue;
    if (!inputs) entry.claimed.completeness = Failure{"its resource claims are unknown: " + inputs.error()};
    claimants.push_back(&entry);
    pods.push_back(entry.pod);
  }
  if (!inputs) {
    ledger.devices = inputs.failure();
    return;
  }
  const dra::Catalog catalog(inputs->objects);
  const auto are_read = [&catalog](const Pod* pod) {
    return std::ranges::all_of(pod->claims, [&](const PodClaim& named) {
      return named.claim.empty() || catalog.FindClaim({pod->name.ns, named.claim}) != nullptr;
    });
  };
  const bool are_claims_known =
      inputs->objects.has_all_claims || (snapshot.pods && std::ranges::all_of(pods, are_read));
  const ZoneSet zones = snapshot.topology ? snapshot.topology->AllZones() : ZoneSet();
  ledger.devices =
      TakeInventory(catalog, {snapshot.node_name, zones, inputs->pci_zones, snapshot.Rules(), are_claims_known});
  std::vector<dra::PodDevices> claimed = DevicesOfPods(pods, catalog, *ledger.devices);
  for (std::size_t i = 0; i < claimed.size(); ++i) {
    ledger.history.claimed_cpus |= claimed[i].cpus;
    claimants[i]->claimed = std::move(claimed[i]);
  }
  Append(ledger.findings, inputs->findings);
}

void AddSharedPools(Ledger& ledger) {
  const ZoneLedger& scan = *ledger.scan;
  const Result<UsageWindow>& usage = ledger.measurements->usage;
  ledger.zones = scan.zones;
  if (!scan.managers) return;
  const ClaimedCpus claimed = TakeOutClaimedCpus(ledger.pods, ledger.zones);
  if (ledger.snapshot().pods) SpreadSharedRequests(scan.holdings, *scan.managers, ledger.zones, claimed);
  if (usage && usage->earlier) SumSharedUse(ledger.pods, ledger.zones);
}

void AddLastingFindings(Ledger& ledger, const History& earlier, Duration persistence) {
  const Snapshot& snapshot = ledger.snapshot();
  const Result<UsageWindow>& usage = ledger.measurements->usage;
  const Instant now = std::max(snapshot.taken, usage ? usage->later->taken : Instant());
  Findings suspicions = CheckPods(snapshot, ledger.pods);
  if (ledger.devices) Append(suspicions, ledger.devices->findings);
  for (Finding& finding : suspicions) {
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
  for (std::size_t i = 0; i < ledger.quota_use.size(); ++i) {
    if (ledger.quotas.entries[i].source->are_pods_unknown) ledger.quota_use[i].use = {};
  }
}

}  // namespace

Result<Quantity> Ledger::ReallyFreeIn(int zone, const std::string& resource) const {
  const auto free = really_free.find({zone, resource});
  if (free == really_free.end()) return NotMeasured();
  return free->second.bytes ? Result(Quantity::Bytes(*free->second.bytes)) : free->second.bytes.failure();
}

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
  AddDevices(ledger);
  Append(ledger.findings, AlignPods(ledger));
  AddSharedPools(ledger);
  ledger.history.overhead_peaks = history.overhead_peaks;
  ledger.runtime_classes = SummarizeRuntimeClasses(ledger.pods, ledger.history.overhead_peaks);
  AddEnforcement(ledger, settings.sparing);
  AddLastingFindings(ledger, history, settings.persistence);
  AddCounterFindings(ledger);
  SymptomTracker symptoms(history.symptoms, ledger.history.symptoms, settings.persistence);
  AddNoise(ledger, symptoms);
  AddReallyFree(ledger, symptoms);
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
