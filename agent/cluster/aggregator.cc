#include "agent/cluster/aggregator.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <utility>

#include "agent/cpu_confinement.h"
#include "support/log.h"
#include "support/sleep.h"
#include "support/watched_work.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

// A round stops writing after this long, because fresh figures then matter more than the remaining writes.
constexpr Duration kLongestWriting = 5s;

Duration ThreadCpuTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace

Aggregator::Aggregator(AggregatorSettings settings, kube::Cluster& cluster)
    : settings_(std::move(settings)), cluster_(cluster) {
  lease_status_.Set(Failure{"starting"});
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

Duration Aggregator::PauseAfter(Duration cpu_time, const AggregatorSettings& settings) {
  return std::max(9 * cpu_time, std::min<Duration>(1s, settings.report_interval / 4));
}

void Aggregator::Lead(const kube::Tenure& tenure, kube::ServerClock clock) {
  Log(LogLevel::kInfo, "leading");
  state_.Set({.health = Failure{"loading the cluster"}});
  leads_ = true;
  const std::stop_token stop = tenure.token();
  // This thread may be stuck in a request when the tenure ends.
  const std::stop_callback on_end(stop, [this] {
    leads_ = false;
    Log(LogLevel::kInfo, "no longer leading");
  });
  kube::ApiClient client(cluster_, stop, {.may_send = [&tenure] { return tenure.Lasts(); }});
  Term term(settings_, client, totals_);
  std::vector<std::jthread> watches;
  for (const auto& [collection, store] : term.Feeds()) watches.push_back(StartReflecting(cluster_, collection, *store));

  ProblemLog log("aggregating");
  for (Duration pause = 100ms; Sleep(pause, stop);) {
    const WatchedWork work("a round of the aggregator");
    const Instant start = steady_clock::now();
    const Duration cpu_before = ThreadCpuTime();
    const auto has_time = [&] { return steady_clock::now() - start < kLongestWriting && tenure.Lasts(); };
    Result<Term::Outcome> outcome = Attempt([&] { return term.Round(start, clock.At(start), has_time); });
    if (!tenure.Lasts()) break;

    State state{outcome ? outcome->health : outcome.status(), nullptr, totals_.writes, steady_clock::now() - start};
    if (outcome && outcome->samples) {
      state.samples = std::make_shared<std::vector<QuotaSample>>(*std::move(outcome->samples));
      state.findings = std::move(outcome->findings);
      state.stale_nodes = std::move(outcome->stale_nodes);
    }
    if (state.samples || !state.health) log.Report(state.health);
    if (!state.samples) state.health.Update(Failure{"loading the cluster"});
    // Time spent waiting for the API server counts towards the pause.
    pause = std::max(Duration(), PauseAfter(ThreadCpuTime() - cpu_before, settings_) - (steady_clock::now() - start));
    state_.Set(std::move(state));
  }
  state_.Set({.writes = totals_.writes});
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
  if (settings_.cpu != EnforcementMode::kOff) AddWrites("budget", "nodes' budgets", state.writes.budgets, out);
  if (settings_.inherited != EnforcementMode::kOff)
    AddWrites("inherited_quota", "inherited quotas", state.writes.inherited, out);
  if (!state.samples || !leads_) return;
  out.Add("aggregator_round_duration_seconds", "How long the last round took, writes included.", {}, state.last_round);
  AddFindings("aggregator_findings", state.findings, out);
  for (const std::string& node : state.stale_nodes)
    out.Add("aggregator_stale_node", "1 for each node whose agent has stopped reporting.", With({}, "stale_node", node),
            true);
  AddQuotaMetrics(*state.samples, out);
}

}  // namespace nodeledger
