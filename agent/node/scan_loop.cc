#include "agent/node/scan_loop.h"

#include "agent/connect.h"
#include "collectors/objects/object_files.h"
#include "reporters/drop_in/peer_metrics.h"
#include "support/sleep.h"
#include "support/wall_clock.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;
using Cause = Triggers::Cause;
using Clock = std::chrono::steady_clock;

constexpr Duration kAbsenceGrace = 10s;
constexpr Duration kFindingPersistence = 30s;  // three of the kubelet's cpuset reconcile periods

// Publishing between the kubelet's two checkpoint writes would cost two writes of ours, for a state that never was.
constexpr Duration kLongestTear = 250ms;

const char* Describe(Cause cause) {
  if (cause == Cause::kKubelet) return "the kubelet's state changed";
  return cause == Cause::kObjects ? "a pod or the Node changed" : "looked again";
}

bool WantsTopology(const Options& options) { return options.shadow || (options.publish && options.publish_topology); }

bool IsBetweenWrites(const Ledger& ledger) {
  const std::optional<Instant> since = ledger.history.holdings.torn_since;
  return since && ledger.snapshot->taken - *since < kLongestTear;
}

}  // namespace

ScanLoop::ScanLoop(const Options& options)
    : options_(options),
      cluster_(FindCluster(options)),
      host_(options.kubelet, UsageSettingsFor(options, cluster_).kubelet),
      usage_collector_(host_.cgroups(), UsageSettingsFor(options, cluster_)),
      triggers_(options.kubelet, options.notify_file),
      settings_{kAbsenceGrace, kFindingPersistence, options.scheduler_view, {}, options.pod_filter} {
  state_.Set({.scanning = {.started = WallClockNow()}});
  if (!options.fingerprint_file.empty()) fingerprint_file_.emplace(options.fingerprint_file);
  if (!options.objects.empty()) given_objects_ = ReadObjectFiles(options.objects, options.node_name);
  if (!options.enforce_cpu || !cluster_) ReleaseLeftCaps(options, host_.cgroups());
  if (!cluster_) return;
  if (!given_objects_) watch_.emplace(**cluster_, options.node_name, [this] { triggers_.Poke(Cause::kObjects); });
  StartReporters();
  if (!options.enforce_cpu) return;
  settings_.sparing = SparingRulesFor(options, **cluster_);
  cap_loop_.emplace(options, **cluster_, host_.cgroups(), *events_, [this] { return state_.Get().ledger; });
}

void ScanLoop::StartReporters() {
  kube::Cluster& cluster = **cluster_;
  if (options_.peer.gated_pod) gates_.emplace(cluster, *options_.peer.gated_pod, [this] { return GateState(); });
  if (WantsTopology(options_)) {
    const KeeperSettings settings{options_.shadow,
                                  options_.peer.exposes_timing ? std::optional(options_.interval) : std::nullopt};
    publisher_.emplace(cluster, options_.node_name, settings, [this](const PublishStatus& status) {
      is_published_ = status.problem.empty();
      if (gates_) gates_->Poke();
    });
  }
  if (!options_.publish || options_.shadow) return;
  if (options_.publish_usage && options_.usage_interval != Duration())
    usage_publisher_.emplace(cluster, options_.node_name, options_.report_interval, options_.usage_interval);
  if (options_.publish_events && watch_) events_.emplace(cluster);
}

ReadinessGates::State ScanLoop::GateState() const {
  const State state = state_.Get();
  return {state.ledger && state.ledger->managers, state.blocked.empty() && (is_published_ || !WantsTopology(options_))};
}

Cause ScanLoop::Await(std::optional<Instant> deadline, const Heartbeat& heartbeat, const std::stop_token& stop) {
  const Instant earliest = last_scan_ + options_.scan_gap;
  while (true) {
    heartbeat.beat();
    const Instant now = Clock::now();
    const std::optional<Instant> next_beat =
        heartbeat.interval ? std::optional(now + *heartbeat.interval) : std::nullopt;
    if (now < earliest) {
      if (!Sleep(std::min(earliest, next_beat.value_or(earliest)) - now, stop)) return Cause::kTimer;
      continue;
    }
    const bool beats_first = next_beat && (!deadline || *next_beat < *deadline);
    const Cause cause = triggers_.Wait(beats_first ? next_beat : deadline, stop);
    if (!beats_first || cause != Cause::kTimer || stop.stop_requested()) return cause;
  }
}

void ScanLoop::NoteScan(State state, Trigger trigger, Instant start) {
  ScanFigures& figures = state.scanning = state_.Get().scanning;
  ++figures.count;
  if (!state.ledger || !state.ledger->withheld.empty()) ++figures.failures;
  if (state.ledger) figures.failed_calls = state.ledger->snapshot->kubelet.failed_calls;
  figures.last_took = Clock::now() - start;
  figures.last_by_trigger[trigger] = {figures.last_took, start - std::exchange(last_scan_, start)};
  state_.Set(std::move(state));
  if (gates_) gates_->Poke();
}

void ScanLoop::Run(const Heartbeat& heartbeat, const std::stop_token& stop) {
  ScanSchedule schedule(options_.interval);
  for (Cause cause = Cause::kTimer; !stop.stop_requested();) {
    stall_.Begin();
    const Instant start = Clock::now();
    const bool has_watches = triggers_.WatchFolders();
    const Occasion occasion{is_published_ ? Describe(cause) : "it was missing or out of date",
                            cause >= Cause::kObjects ? Trigger::kEvent : Trigger::kTimer};
    const Result<ScanSchedule::Outcome> scanned = Attempt([&] { return Scan(occasion, stop); });
    scan_log_.Report(scanned.error());
    if (!scanned) {
      NoteScan({.blocked = scanned.error()}, occasion.trigger, start);
      if (publisher_) publisher_->Offer(std::nullopt, occasion);
    }
    ScanSchedule::Outcome outcome = scanned ? *scanned : ScanSchedule::Outcome{.blocked = true};
    outcome.had_event = cause >= Cause::kObjects;
    outcome.blind = outcome.blind || !has_watches;
    stall_.End();
    cause = Await(schedule.Next(Clock::now(), outcome), heartbeat, stop);
  }
}

ScanSchedule::Outcome ScanLoop::Scan(const Occasion& occasion, const std::stop_token& stop) {
  const Instant start = Clock::now();
  const auto snapshot = std::make_shared<Snapshot>(Snapshot{.node_name = options_.node_name});
  const ClusterWatch::Status objects = FillObjects(*snapshot);
  host_.Collect(*snapshot, stop);
  if (stop.stop_requested()) return {};
  const UsageLoop::Latest usage = usage_loop_ ? usage_loop_->latest() : UsageLoop::Latest();
  snapshot->usage = usage.window;
  if (cap_loop_) snapshot->enforcement = cap_loop_->status();
  snapshot->usage_wanted = usage.pass_took != Duration();

  const auto ledger = std::make_shared<const Ledger>(BuildLedger(snapshot, settings_, history_));
  history_ = ledger->history;
  const std::string blocked = WhyBlocked(*ledger, objects);
  if (blocked.empty() && IsBetweenWrites(*ledger)) return {.unsettled = true};

  if (publisher_)
    publisher_->Offer(blocked.empty() ? BuildTopologyObject(*ledger, options_.topology) : std::nullopt, occasion);
  NoteScan({.ledger = ledger, .blocked = blocked, .last_usage_pass = usage.pass_took}, occasion.trigger, start);
  if (fingerprint_file_ && blocked.empty()) fingerprint_file_->Update(*ledger);
  if (usage_publisher_ && objects.current) usage_publisher_->Offer(*ledger);
  if (events_ && objects.current) {
    for (Event& event : refusals_.Observe(*ledger)) events_->Send(std::move(event));
  }
  FollowUsage(*ledger);
  LogChanges(*ledger, objects);
  return {.unsettled = ledger->unsettled,
          .blocked = !blocked.empty(),
          .blind = !snapshot->pods || !snapshot->kubelet.config};
}

ClusterWatch::Status ScanLoop::FillObjects(Snapshot& snapshot) {
  if (watch_) return watch_->Fill(snapshot);
  snapshot.pods = given_objects_ ? given_objects_->pods : Failure{cluster_.error()};
  snapshot.node = given_objects_ ? given_objects_->node : Failure{cluster_.error()};
  if (given_objects_) snapshot.findings = given_objects_->findings;
  return {};
}

std::string ScanLoop::WhyBlocked(const Ledger& ledger, const ClusterWatch::Status& objects) const {
  if (!ledger.withheld.empty()) return ledger.withheld;
  if (host_.AwaitsKubeletConfig()) return ledger.snapshot->kubelet.config.error();
  if (!objects.current) return objects.problem.empty() ? "waiting for the API server" : objects.problem;
  const bool needs_cluster = WantsTopology(options_) && !given_objects_;
  return needs_cluster ? cluster_.error() : "";
}

void ScanLoop::LogChanges(const Ledger& ledger, const ClusterWatch::Status& objects) {
  if (objects.current || !objects.problem.empty()) api_log_.Report(objects.problem);
  ledger_log_.Report(ledger, objects.current ? std::set<std::string>() : std::set<std::string>{"pods", "node"});
}

// The first pass waits for the first ledger, which tells the sampler where it may run.
void ScanLoop::FollowUsage(const Ledger& ledger) {
  if (options_.usage_interval == Duration()) return;
  usage_collector_.Follow(ledger);
  if (usage_loop_) return;
  const auto pods = [this] {
    const std::shared_ptr<const Ledger> latest = state_.Get().ledger;
    return latest ? latest->snapshot->pods : Result<PodList>();
  };
  usage_loop_.emplace(usage_collector_, options_.usage_interval, pods, [this] { triggers_.Poke(Cause::kUsage); });
}

std::string ScanLoop::WhyUnhealthy() const { return stall_.WhyStalled("a scan"); }

std::string ScanLoop::WhyNotReady() {
  if (std::string blocked = state_.Get().blocked; !blocked.empty()) return blocked;
  // A kubelet that dies leaves its socket behind and causes no event. Knocking here costs nothing while nobody asks.
  if (!ListenerOf(options_.kubelet.socket) && !IsFolder(options_.kubelet.socket)) {
    triggers_.Poke(Cause::kKubelet);
    return "the kubelet does not answer at " + options_.kubelet.socket;
  }
  return publisher_ ? publisher_->status().problem : "";
}

void ScanLoop::AddMetrics(Exposition& out) {
  const State state = state_.Get();
  AgentFigures figures{state.scanning, state.last_usage_pass};
  if (publisher_) figures.publishing = publisher_->status();
  if (usage_publisher_) figures.reporting = usage_publisher_->status();
  AddNodeMetrics(state.ledger.get(), figures, options_.pod_metrics, out);
  if (options_.peer.kind == PeerMode::Kind::kNfd) AddNfdMetrics(figures, NODELEDGER_VERSION, out);
  if (options_.peer.kind == PeerMode::Kind::kRte) AddRteMetrics(figures, options_.node_name, out);
}

}  // namespace nodeledger
