#include "agent/cluster/term.h"

#include <algorithm>
#include <utility>

#include "collectors/objects/cluster_health.h"
#include "collectors/objects/core_kinds.h"
#include "reporters/enforcement/inherited_keeper.h"
#include "reporters/publishing/objects.h"
#include "support/log.h"

namespace nodeledger {

namespace {

bool AsksForBudgets(const std::shared_ptr<const NodeUsage>& usage) {
  return usage->report && usage->report->enforcement != EnforcementMode::kOff;
}

}  // namespace

Term::Term(const AggregatorSettings& settings, kube::Writer& api, AggregatorTotals& totals)
    : settings_(settings),
      api_(api),
      totals_(totals),
      store_(KindsOfAggregator(), {.pods = {.omissions = settings.inherited == EnforcementMode::kDryRun}}),
      keeper_(api, {settings.report_interval, settings.signal_hold}),
      budgets_(api, settings.cpu, settings.report_interval) {}

std::vector<std::pair<kube::Collection, kube::Store*>> Term::Feeds() {
  std::vector<std::pair<kube::Collection, kube::Store*>> feeds;
  for (const KindSpec* kind : KindsOfAggregator()) feeds.emplace_back(CollectionOf(*kind), &store_.FeedOf(*kind));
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
  if (settings_.cpu != EnforcementMode::kOff) {
    std::ranges::copy_if(ledger.quotas.findings, std::back_inserter(findings),
                         [](const Finding& finding) { return finding.code == "foreign-quota-label"; });
  } else if (std::ranges::any_of(ledger.snapshot->node_usages, AsksForBudgets)) {
    findings.push_back({Severity::kWarning, "not-enforcing", "Aggregator",
                        "some agents run with --enforce cpu, but the aggregator does not, so they get no budgets"});
  }

  // If the Tenant objects are unknown, the inherited bounds would come out too loose, so leave them as they are.
  if (!is_complete) return;
  std::vector<InheritedQuota> inherited;
  if (settings_.inherited != EnforcementMode::kOff) inherited = ComputeInherited(ledger);
  if (settings_.inherited == EnforcementMode::kDryRun)
    Append(findings, PreviewInherited(ledger, std::exchange(inherited, {})));
  KeepInherited(api_, ledger.snapshot->quotas, inherited, has_time, totals_.writes.inherited);
}

Term::Outcome Term::Round(Instant now, WallTime server_time, const std::function<bool()>& has_time) {
  const auto stored = quota_usages_.Read();
  if (const auto& error = stored.health.error) return {Failure{NamingMissingCrd(*error, "QuotaUsage").what()}};
  ObjectStore::View view = store_.Read();
  const ClusterHealth health = CheckHealth(view);
  const auto snapshot = std::make_shared<ClusterSnapshot>(std::move(view.contents.cluster));
  snapshot->taken = now;
  snapshot->wall_time = server_time;
  if (!health.is_usable || !stored.health.has_listed) return {health.status};
  // After a freeze, the caches can hold reports that the next leader has already counted.
  if (!has_time()) return {Failure{"the round ran out of time"}};

  const ClusterLedger ledger = BuildClusterLedger(snapshot, nodes_);
  Findings findings = ledger.findings;
  Enforce(ledger, health.is_complete, has_time, findings);
  // Report an invalid opt-in here, because nothing else shows it. A quota's errors appear in its QuotaUsage.
  std::ranges::copy_if(ledger.quotas.findings, std::back_inserter(findings),
                       [](const Finding& finding) { return finding.code == "invalid-opt-in"; });
  log_.Report(findings);
  AddConsumption(ledger, health.is_complete);
  AggregatorWrites& writes = totals_.writes;
  const std::vector<Conditions> conditions =
      keeper_.Reconcile(ledger, stored.objects, health.is_complete, has_time, writes.quota_usages);

  Outcome outcome{health.status, SampleQuotas(ledger, conditions, totals_.consumed), CountFindings(findings),
                  nodes_.StaleNodes()};
  for (const WriteStatus* status : {&writes.budgets, &writes.inherited, &writes.quota_usages})
    outcome.health.Update(status->health);
  return outcome;
}

}  // namespace nodeledger
