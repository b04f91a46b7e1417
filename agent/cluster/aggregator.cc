#include "agent/cluster/aggregator.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <utility>

#include "agent/cpu_confinement.h"
#include "agent/reserved_cpus_file.h"
#include "kube/optional_watches.h"
#include "reporters/totals/total_metrics.h"
#include "reporters/writing/writers.h"
#include "support/heap.h"
#include "support/log.h"
#include "support/sleep.h"
#include "support/watched_work.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

Duration ThreadCpuTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

// The time from the start of a round that used `cpu_time` to the start of the next. Normally one second, but longer
// if needed to keep the rounds to a fifth of a CPU.
Duration PeriodOfRounds(Duration cpu_time, const AggregatorSettings& settings) {
  return std::max(5 * cpu_time, std::min<Duration>(1s, settings.report_interval / 4));
}

}  // namespace

Aggregator::Aggregator(AggregatorSettings settings, kube::Cluster& cluster)
    : settings_(std::move(settings)), cluster_(cluster) {
  lease_status_.Set(Failure{"starting"});
  memory_.totals.writer = fmt::format("{:08x}", std::random_device()());
}

void Aggregator::Run(const Heartbeat& heartbeat, const std::stop_token& stop) {
  ProblemLog log("the Lease");
  std::string last_holder;
  CpuConfinement confinement;
  const ReservedCpusFile reserved(settings_.reserved_cpus_file);
  confinement.KeepTo(reserved.Read());
  kube::Candidate candidate{
      {cluster_.own_namespace(), kLeaseName, fmt::format("{}_{:08x}", settings_.host_name, std::random_device()())}};
  candidate.lead = [this](const kube::Tenure& tenure, kube::ServerClock clock) { Lead(tenure, clock); };
  candidate.on_attempt = [&](const std::string& holder, const Status& status) {
    heartbeat.beat();
    confinement.KeepTo(reserved.Read());
    log.Report(status);
    lease_status_.Set(status);
    if (std::exchange(last_holder, holder) == holder || holder.empty() || holder == candidate.claim.identity) return;
    Log(LogLevel::kInfo, holder + " holds the Lease " + candidate.claim.ns + '/' + kLeaseName + "; standing by");
  };
  kube::Campaign(cluster_, candidate, stop);
}

void Aggregator::Lead(const kube::Tenure& tenure, kube::ServerClock clock) {
  Log(LogLevel::kInfo, "leading");
  state_.Set({.health = Failure{"loading the cluster"}, .writes = memory_.writes, .counters = memory_.totals.counters});
  leads_ = true;
  const std::stop_token stop = tenure.token();
  // This thread may be stuck in a request when the tenure ends.
  const std::stop_callback on_end(stop, [this] {
    leads_ = false;
    Log(LogLevel::kInfo, "no longer leading");
  });
  Term term(settings_, memory_);
  std::vector<std::jthread> watches;
  kube::OptionalWatches::Feeds optional;
  for (const auto& [collection, store] : term.Feeds()) {
    if (Term::IsOptional(collection)) {
      optional.emplace_back(collection, store);
    } else {
      watches.push_back(StartReflecting(cluster_, collection, *store));
    }
  }
  const kube::OptionalWatches systems(cluster_, std::move(optional),
                                      std::clamp<Duration>(settings_.report_interval / 2, 1s, 15s));
  Writers writers(cluster_, term.queue(), {.may_send = [&tenure] { return tenure.Lasts(); }});

  ProblemLog log("aggregating");
  Duration period = PeriodOfRounds({}, settings_);
  std::optional<Duration> last_cost;
  for (Duration pause = 100ms; Sleep(pause, stop);) {
    const WatchedWork work("a round of the aggregator");
    const Instant start = steady_clock::now();
    const Duration cpu_before = ThreadCpuTime();
    term.SetUnknownVersions(systems.UnknownVersions());
    Result<Term::Outcome> outcome = Attempt([&] { return term.Round(start, clock.At(start), period); });
    if (!tenure.Lasts()) break;

    State state{outcome ? outcome->health : outcome.status(), nullptr, memory_.writes, memory_.totals.counters,
                steady_clock::now() - start};
    if (outcome) state.backlogs = outcome->backlogs;
    if (std::ranges::any_of(state.backlogs, &WriteQueue::Backlog::writes)) writers.Wake();
    if (outcome && outcome->samples) {
      state.samples = std::make_shared<QuotaSamples>(*std::move(outcome->samples));
      state.findings = std::move(outcome->findings);
      state.stale_nodes = std::move(outcome->stale_nodes);
    }
    if (state.samples || !state.health) log.Report(state.health);
    if (!state.samples) state.health.Update(Failure{"loading the cluster"});
    // A round that also makes the totals costs about twice as much, and must not delay the next signal by that much.
    const Duration cost = ThreadCpuTime() - cpu_before;
    period = PeriodOfRounds(std::min(cost, last_cost.value_or(cost)), settings_);
    last_cost = cost;
    pause = std::max(Duration(), period - (steady_clock::now() - start));
    state_.Set(std::move(state));
    // A large cluster's round frees tens of MiB, which would otherwise add to the peak of the next scrape.
    if (period > PeriodOfRounds({}, settings_)) TrimHeap();
  }
  state_.Set({.writes = memory_.writes, .counters = memory_.totals.counters});
}

Status Aggregator::Readiness() {
  Status status = lease_status_.Get();
  status.Update(state_.Get().health);
  return status;
}

void Aggregator::AddMetrics(Exposition& out) {
  const State state = state_.Get();
  out.Add("aggregator_leading", "1 while this process holds the Lease.", {}, leads_.load());
  AddWrites("quota_usage", "QuotaUsages", state.writes.quota_usages, out);
  AddWrites("budget", "NodeBudgets and their renewal", state.writes.budgets, out);
  AddWrites("usage_totals", "the UsageTotals", state.writes.totals, out);
  AddWrites("usage_history", "passes over the UsageHistories", state.writes.history, out);
  if (settings_.inherited != EnforcementMode::kOff)
    AddWrites("inherited_quota", "inherited quotas", state.writes.inherited, out);
  // A former leader keeps its counters, so that their last increases are scraped too.
  const std::uint64_t scrapes = memory_.totals.scrapes++;
  if (state.counters)
    AddTotalMetrics(*state.counters, scrapes, steady_clock::now(), settings_.report_interval * 5 / 2, out);
  if (!leads_) return;
  for (std::size_t lane = 0; lane < kLaneCount; ++lane) {
    const Labels labels = With({}, "class", NameOf(static_cast<Lane>(lane)));
    const WriteQueue::Backlog& backlog = state.backlogs.at(lane);
    out.Add("aggregator_pending_writes", "Writes that are due, and not done yet.", labels, backlog.writes);
    out.Add("aggregator_write_lag_seconds", "How long the oldest of those writes has waited.", labels,
            backlog.longest_wait);
  }
  if (!state.samples) return;
  out.Add("aggregator_round_duration_seconds", "How long the last round took.", {}, state.last_round);
  AddFindings("aggregator_findings", state.findings, out);
  for (const std::string& node : state.stale_nodes)
    out.Add("aggregator_stale_node", "1 for each node whose agent has stopped reporting.", With({}, "stale_node", node),
            true);
  AddQuotaMetrics(*state.samples, out);
}

}  // namespace nodeledger
