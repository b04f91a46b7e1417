#include "agent/cluster/term.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "collectors/objects/api_objects.h"
#include "collectors/objects/cluster_health.h"
#include "collectors/objects/core_kinds.h"
#include "quotas/systems.h"
#include "reporters/enforcement/inherited_keeper.h"
#include "reporters/publishing/objects.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;

bool AsksForBudgets(const std::shared_ptr<const NodeUsage>& usage) {
  return usage->report && usage->report->enforcement != EnforcementMode::kOff;
}

Status StatusOfWatch(const kube::WatchHealth& health, const char* kind) {
  return health.error ? Failure{NamingMissingCrd(*health.error, kind).what()} : Status();
}

// Null unless a quota system that a cluster may lack is listed there.
const KindSpec* OptionalKindAt(const std::string& path) {
  for (const KindSpec* kind : QuotaKinds()) {
    if (!kind->group.empty() && kind->Paths().front() == path) return kind;
  }
  return nullptr;
}

void CopyFindings(const Findings& from, std::string_view code, Findings& to) {
  std::ranges::copy_if(from, std::back_inserter(to), [code](const Finding& finding) { return finding.code == code; });
}

}  // namespace

Term::Term(const AggregatorSettings& settings, AggregatorMemory& memory)
    : settings_(settings),
      memory_(memory),
      store_(KindsOfAggregator(), {.pods = {.omissions = settings.inherited == EnforcementMode::kDryRun}}),
      queue_(settings.writes_per_second),
      book_(queue_, memory.writes.totals, memory.totals, settings.report_interval),
      archive_(queue_, memory.writes.history, settings.report_interval),
      keeper_(queue_, memory.writes.quota_usages, {settings.report_interval, settings.signal_hold}),
      budgets_(queue_, memory.writes.budgets, settings.cpu, settings.report_interval) {
  for (WriteStatus* status : memory.writes.All()) status->health = {};
}

std::vector<std::pair<kube::Collection, kube::Store*>> Term::Feeds() {
  std::vector<std::pair<kube::Collection, kube::Store*>> feeds;
  for (const KindSpec* kind : KindsOfAggregator()) feeds.emplace_back(CollectionOf(*kind), &store_.FeedOf(*kind));
  feeds.push_back({{kQuotaUsagesPath}, &quota_usages_});
  feeds.push_back({{kClusterQuotaUsagesPath}, &cluster_quota_usages_});
  feeds.push_back({{kNodeBudgetsPath}, &node_budgets_});
  feeds.push_back({{kBudgetRenewalsPath}, &renewals_});
  return feeds;
}

bool Term::IsOptional(const kube::Collection& collection) { return OptionalKindAt(collection.path) != nullptr; }

// A cluster whose quotas all have a namespace can do without the ClusterQuotaUsages.
void Term::KeepQuotaUsages(const ClusterLedger& ledger, bool is_complete, Outcome& outcome) {
  auto stored = quota_usages_.Read();
  const auto of_cluster = cluster_quota_usages_.Read();
  const auto is_current = [](const kube::WatchHealth& health) { return health.has_listed && !health.error; };
  outcome.health.Update(StatusOfWatch(stored.health, "QuotaUsage"));
  if (std::ranges::any_of(ledger.quotas.entries, [](const QuotaEntry& quota) { return quota.source->ns.empty(); }))
    outcome.health.Update(StatusOfWatch(of_cluster.health, "ClusterQuotaUsage"));
  // Without the book, a write would drop the totals that the last leader put in a QuotaUsage.
  if (!is_current(stored.health) || !book_.has_tried_to_read()) return;
  stored.objects.insert(stored.objects.end(), of_cluster.objects.begin(), of_cluster.objects.end());
  outcome.conditions = keeper_.Reconcile(
      ledger, {std::move(stored.objects), is_current(of_cluster.health), stored.health.lists + of_cluster.health.lists},
      book_.book(), is_complete);
}

Status Term::KeepBudgets(const ClusterLedger& ledger, Findings& findings) {
  if (settings_.cpu != EnforcementMode::kOff) {
    CopyFindings(ledger.quotas.findings, "foreign-quota-label", findings);
  } else if (std::ranges::any_of(ledger.snapshot->node_usages, AsksForBudgets)) {
    findings.push_back({Severity::kWarning, "not-enforcing", "Aggregator",
                        "some agents run with --enforce cpu, but the aggregator does not, so they get no budgets"});
  }
  auto budgets = node_budgets_.Read();
  auto renewals = renewals_.Read();
  Status health = StatusOfWatch(budgets.health, "NodeBudget");
  health.Update(StatusOfWatch(renewals.health, "BudgetRenewal"));
  if (health && budgets.health.has_listed && renewals.health.has_listed) {
    budgets_.Reconcile(
        ledger, nodes_,
        {std::move(budgets.objects), std::move(renewals.objects), budgets.health.lists + renewals.health.lists},
        book_.book());
  }
  return health;
}

Status Term::KeepInheritedBounds(const ClusterLedger& ledger, Findings& findings) {
  std::vector<InheritedQuota> inherited;
  if (settings_.inherited != EnforcementMode::kOff) inherited = ComputeInherited(ledger);
  if (settings_.inherited == EnforcementMode::kDryRun)
    Append(findings, PreviewInherited(ledger, std::exchange(inherited, {})));
  return KeepInherited(queue_, ledger.snapshot->quotas, inherited, memory_.writes.inherited);
}

Term::Outcome Term::OfferWrites(const ClusterLedger& ledger, bool is_complete) {
  Outcome outcome{.stale_nodes = nodes_.StaleNodes()};
  Findings findings = ledger.findings;
  if (const TotalsBook* book = book_.book()) archive_.Reconcile(book->days, ledger.snapshot->taken, findings);
  book_.Reconcile(ledger, nodes_, is_complete, archive_.archived(), findings);
  outcome.health = KeepBudgets(ledger, findings);
  // If the Tenant objects are unknown, the inherited bounds would come out too loose, so leave them as they are.
  if (is_complete) outcome.health.Update(KeepInheritedBounds(ledger, findings));
  // Report these here, because nothing else shows them. A quota's errors appear in its QuotaUsage.
  std::ranges::copy_if(ledger.quotas.findings, std::back_inserter(findings), [](const Finding& finding) {
    return finding.code == "invalid-opt-in" || FindSystemWarning(finding.code) != nullptr;
  });
  for (const auto& [path, version] : unknown_versions_) {
    if (const KindSpec* kind = OptionalKindAt(path))
      findings.push_back(
          {Severity::kError, "unknown-version", kind->KindInIds(), DescribeUnknownVersion(*kind, version)});
  }
  log_.Report(findings);
  outcome.findings = CountFindings(findings);
  KeepQuotaUsages(ledger, is_complete, outcome);
  return outcome;
}

Status Term::CheckBacklogs(const Backlogs& backlogs) const {
  const auto* const worst = std::ranges::max_element(backlogs, {}, &WriteQueue::Backlog::longest_wait);
  const Duration allowed = std::max<Duration>(2 * settings_.report_interval, 10s);
  if (worst->longest_wait <= allowed) return {};
  // The wait is rounded down to whole steps, because the log repeats a message whenever it changes.
  const Duration step = allowed / 2;
  return Failure{
      fmt::format("writes are behind by {} s or more, in the class \"{}\"; the API server is slow or refuses them, or "
                  "--write-rate is too low",
                  worst->longest_wait / step * step / 1s, NameOf(static_cast<Lane>(worst - backlogs.begin())))};
}

Term::Outcome Term::Round(Instant now, WallTime server_time, Duration period) {
  queue_.Collect();
  ObjectStore::View view = store_.Read();
  const ClusterHealth health = CheckHealth(view);
  const auto snapshot = std::make_shared<ClusterSnapshot>(std::move(view.contents.cluster));
  snapshot->taken = now;
  snapshot->wall_time = server_time;
  snapshot->quotas.settings = settings_.quota_settings;
  std::optional<ClusterLedger> ledger;
  if (health.is_usable) ledger = BuildClusterLedger(snapshot, nodes_);

  // Only now, so that the last round's writes go on while the ledger is built.
  queue_.BeginRound(now);
  Outcome outcome = ledger ? OfferWrites(*ledger, health.is_complete) : Outcome();
  outcome.backlogs = queue_.EndRound(period, [&] {
    if (!ledger) return;
    // From here on, the ledger only has to bind pods to quotas.
    for (QuotaEntry& quota : ledger->quotas.entries) quota.resources.clear();
    if (outcome.conditions) outcome.samples = SampleQuotas(*ledger, *outcome.conditions);
    ledger->uses = std::vector<QuotaUse>();
  });
  // The watches notice a restore of etcd only if they find the API server away.
  if (book_.TakeSignOfRestore()) {
    for (const auto& [collection, store] : Feeds()) store->Reconnect();
  }

  Status status = health.status;
  status.Update(outcome.health);
  for (const WriteStatus* kind : memory_.writes.All()) status.Update(kind->health);
  if (const Status backlog = CheckBacklogs(outcome.backlogs); !backlog)
    status = Failure{(status ? "" : status.error() + "; ") + backlog.error()};
  outcome.health = std::move(status);
  return outcome;
}

}  // namespace nodeledger
