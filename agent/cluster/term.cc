#include "agent/cluster/term.h"

#include <algorithm>
#include <utility>

#include "reporters/enforcement/inherited_keeper.h"
#include "reporters/objects.h"
#include "support/log.h"

namespace nodeledger {

namespace {

bool AsksForBudgets(const std::shared_ptr<const NodeUsage>& usage) {
  return usage->report && usage->report->enforcement != EnforcementMode::kOff;
}

}  // namespace

Term::Term(const Options& options, kube::Writer& api, AggregatorTotals& totals)
    : options_(options),
      api_(api),
      totals_(totals),
      caches_(options.enforce_inherited && options.dry_run),
      keeper_(api, {options.report_interval, options.signal_hold}),
      budgets_(api, options.CpuEnforcement(), options.report_interval) {}

std::vector<ClusterCaches::Feed> Term::Feeds() {
  std::vector<ClusterCaches::Feed> feeds = caches_.Feeds();
  feeds.push_back({{kQuotaUsagesPath}, &quota_usages_});
  return feeds;
}

void Term::AddConsumption(const ClusterLedger& ledger, bool may_forget) {
  if (may_forget)
    std::erase_if(totals_.consumed, [&ledger](const auto& total) { return !ledger.quotas.IndexOf(total.first); });
  for (std::size_t i = 0; i < ledger.uses.size(); ++i)
    totals_.consumed[ledger.quotas.entries[i].source->id] += ledger.uses[i].consumed;
}

void Term::Enforce(const ClusterLedger& ledger, bool is_complete, const std::function<bool()>& has_time,
                   Findings& findings) {
  budgets_.Reconcile(ledger, nodes_, has_time, totals_.writes.budgets);
  if (options_.enforce_cpu) {
    std::ranges::copy_if(ledger.quotas.findings, std::back_inserter(findings),
                         [](const Finding& finding) { return finding.code == "foreign-quota-label"; });
  } else if (std::ranges::any_of(ledger.snapshot->node_usages, AsksForBudgets)) {
    findings.push_back({Severity::kWarning, "not-enforcing", "Aggregator",
                        "some agents run with --enforce cpu, but it does not, so they get no budgets"});
  }

  // Without the Tenant objects, bounds would be loosened for lack of knowledge.
  if (!is_complete) return;
  std::vector<InheritedQuota> inherited;
  if (options_.enforce_inherited) inherited = ComputeInherited(ledger);
  if (options_.dry_run) Append(findings, PreviewInherited(ledger, std::exchange(inherited, {})));
  KeepInherited(api_, ledger.snapshot->quotas, inherited, has_time, totals_.writes.inherited);
}

Term::Outcome Term::Round(Instant now, WallTime server_time, const std::function<bool()>& has_time) {
  const auto stored = quota_usages_.Read();
  if (const auto& error = stored.health.error) return {NamingMissingCrd(*error, "QuotaUsage").what()};
  const auto snapshot = std::make_shared<ClusterSnapshot>(ClusterSnapshot{.taken = now, .wall_time = server_time});
  const ClusterCaches::Health health = caches_.Fill(*snapshot);
  if (!health.is_usable || !stored.health.has_listed) return {health.problem};

  const ClusterLedger ledger = BuildClusterLedger(snapshot, nodes_);
  Findings findings = ledger.findings;
  Enforce(ledger, health.is_complete, has_time, findings);
  // A QuotaUsage shows its quota's errors, but nothing shows a wrong opt-in.
  std::ranges::copy_if(ledger.quotas.findings, std::back_inserter(findings),
                       [](const Finding& finding) { return finding.code == "invalid-opt-in"; });
  log_.Report(findings);
  AddConsumption(ledger, health.is_complete);
  AggregatorWrites& writes = totals_.writes;
  const std::vector<Conditions> conditions =
      keeper_.Reconcile(ledger, stored.objects, health.is_complete, has_time, writes.quota_usages);

  Outcome outcome{health.problem, SampleQuotas(ledger, conditions, totals_.consumed), CountFindings(findings),
                  nodes_.StaleNodes()};
  for (const WriteStatus* status : {&writes.budgets, &writes.inherited, &writes.quota_usages}) {
    if (outcome.problem.empty()) outcome.problem = status->problem;
  }
  return outcome;
}

}  // namespace nodeledger
