#include "agent/cluster/term.h"

#include "reporters/objects.h"
#include "support/log.h"

namespace nodeledger {

Term::Term(const Options& options, kube::Writer& api, AggregatorTotals& totals)
    : totals_(totals), keeper_(api, {options.report_interval, options.signal_hold}) {}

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

void Term::LogNew(const Findings& findings) {
  const std::set<std::string> before = std::exchange(logged_, {});
  for (const Finding& finding : findings) {
    const std::string key = finding.code + ' ' + finding.subject;
    if (logged_.insert(key).second && !before.contains(key)) Log(LogLevel::kWarning, key + ": " + finding.message);
  }
}

Term::Outcome Term::Round(Instant now, WallTime server_time, const std::function<bool()>& has_time) {
  const auto stored = quota_usages_.Read();
  if (const auto& error = stored.health.error) return {NamingMissingCrd(*error, "QuotaUsage").what()};
  const auto snapshot = std::make_shared<ClusterSnapshot>(ClusterSnapshot{.taken = now, .wall_time = server_time});
  const ClusterCaches::Health health = caches_.Fill(*snapshot);
  if (!health.is_usable || !stored.health.has_listed) return {health.problem};

  const ClusterLedger ledger = BuildClusterLedger(snapshot, nodes_);
  LogNew(ledger.findings);
  AddConsumption(ledger, health.is_complete);
  const std::vector<Conditions> conditions =
      keeper_.Reconcile(ledger, stored.objects, health.is_complete, has_time, totals_.quota_usages);
  return {health.problem.empty() ? totals_.quota_usages.problem : health.problem,
          SampleQuotas(ledger, conditions, totals_.consumed)};
}

}  // namespace nodeledger
