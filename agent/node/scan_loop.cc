#include "agent/node/scan_loop.h"

#include <algorithm>

#include "collectors/objects/object_files.h"
#include "reporters/drop_in/peer_metrics.h"
#include "support/sleep.h"
#include "support/unix_socket.h"
#include "support/wall_clock.h"
#include "support/watched_work.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;
using Cause = Triggers::Cause;
using Clock = std::chrono::steady_clock;

constexpr Duration kAbsenceGrace = 10s;
constexpr Duration kFindingPersistence = 30s;  // three of the kubelet's cpuset reconcile periods

// Publishing between the kubelet's two checkpoint writes would cost two writes of ours, for a state that never was.
constexpr Duration kLongestTear = 250ms;

// For CPUs that go offline and huge pages that are resized.
constexpr Duration kHardwarePoll = 5s;

constexpr Duration kTimeForLastEvents = 3s;

// Anyone may ask /readyz, and must not be able to flood the kubelet through us.
constexpr Duration kPauseBetweenKnocks = 100ms;

const char* Describe(Cause cause) {
  if (cause == Cause::kKubelet || cause == Cause::kCheckpoint) return "the kubelet's state changed";
  return cause == Cause::kObjects ? "a pod or the Node changed" : "looked again";
}

bool WantsTopology(const Options& options) { return options.shadow || (options.publish && options.publish_topology); }

LedgerSettings SettingsFor(const Options& options, const FoundCluster& cluster) {
  return {kAbsenceGrace, kFindingPersistence, options.scheduler_view,
          options.enforce_cpu && cluster ? SparingRulesFor(options, **cluster) : SparingRules(), options.pod_filter};
}

bool IsBetweenWrites(const Ledger& ledger) {
  const std::optional<Instant> since = ledger.history.holdings.torn_since;
  return since && ledger.snapshot->taken - *since < kLongestTear;
}

// Mending its mode or the disk causes no event.
bool HasUnreadableCheckpoint(const Ledger& ledger) {
  return std::ranges::count(ledger.findings, "checkpoint-unreadable", &Finding::code) != 0;
}

MetricsDetail DetailOf(const Options& options) {
  if (!options.pod_metrics) return MetricsDetail::kNode;
  return options.container_metrics ? MetricsDetail::kContainer : MetricsDetail::kPod;
}

}  // namespace

ScanLoop::ScanLoop(const Options& options, const FoundCluster& cluster)
    : options_(options),
      cluster_(cluster),
      host_(options.kubelet, UsageSettingsFor(options, cluster_).kubelet),
      usage_collector_(host_.cgroups(), UsageSettingsFor(options, cluster_)),
      triggers_(options.kubelet, options.notify_file),
      ledgers_(host_.cgroups(), SettingsFor(options, cluster_)),
      ledger_log_(options.usage_interval != Duration()),
      settings_(SettingsFor(options, cluster_)),
      reserved_cpus_file_(options.reserved_cpus_file) {
  settings_.zones_only = !options.topology.subtract_shared_requests;
  state_.Set({.scanning = {.started = WallClockNow()}});
  if (!options.fingerprint_file.empty()) fingerprint_file_.emplace(options.fingerprint_file);
  if (!options.objects.empty()) given_objects_ = ReadObjectFiles(options.objects, options.node_name);
  if (!options.enforce_cpu || !cluster_) ReleaseLeftCaps(options, host_.cgroups());
  if (!cluster_) return;
  if (!given_objects_) watch_.emplace(**cluster_, options.node_name, [this] { triggers_.Poke(Cause::kObjects); });
  StartReporters();
  if (options.enforce_cpu) cap_loop_.emplace(options, **cluster_, host_.cgroups(), *events_, ledgers_);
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
  return {state.has_answer, state.blocked.empty() && (is_published_ || !WantsTopology(options_))};
}

Cause ScanLoop::Await(std::optional<Instant> deadline, const Heartbeat& heartbeat, const std::stop_token& stop) {
  const Instant earliest = last_scan_ + options_.scan_gap;
  while (!stop.stop_requested()) {
    heartbeat.beat();
    const Instant now = Clock::now();
    const Instant next_beat = now + heartbeat.interval.value_or(kHardwarePoll);
    if (now < earliest) {
      Sleep(std::min(earliest, next_beat) - now, stop);
      continue;
    }
    if (now >= last_poll_ + kHardwarePoll) {
      const WatchedWork work("a look at the hardware");
      last_poll_ = now;
      ledger_log_.ReportRecoveries();
      if (host_.HardwareHasChanged()) break;
    }
    const Cause cause =
        triggers_.Wait(std::min({deadline.value_or(Instant::max()), next_beat, last_poll_ + kHardwarePoll}), stop);
    // The kubelet writes several files for one pod, and the scan that the first caused has often read them all.
    const bool is_old_news = cause == Cause::kCheckpoint && is_settled_ && host_.HasReadLatestCheckpoints();
    if (cause != Cause::kTimer && !is_old_news) return cause;
    if (deadline && Clock::now() >= *deadline) break;
  }
  return Cause::kTimer;
}

void ScanLoop::NoteScan(std::shared_ptr<const Ledger> ledger, State state, Trigger trigger, Instant start) {
  state_.With([&](State& current) {
    ScanFigures& figures = state.scanning = std::move(current.scanning);
    ++figures.count;
    if (!ledger || !ledger->withheld.empty()) ++figures.failures;
    if (ledger) figures.failed_calls = ledger->snapshot->kubelet.failed_calls;
    figures.last_took = Clock::now() - start;
    figures.last_by_trigger[trigger] = {figures.last_took, start - std::exchange(last_scan_, start)};
    ledgers_.SetScanned(std::move(ledger));
    current = std::move(state);
  });
  if (gates_) gates_->Poke();
}

Occasion ScanLoop::OccasionOf(Cause cause) const {
  return {is_published_ ? Describe(cause) : "it was missing or out of date",
          cause == Cause::kTimer ? Trigger::kTimer : Trigger::kEvent};
}

void ScanLoop::Run(const Heartbeat& heartbeat, const std::stop_token& stop) {
  ScanSchedule schedule(options_.interval);
  for (Cause cause = Cause::kTimer; !stop.stop_requested();) {
    std::optional<WatchedWork> work("a scan");
    const Instant start = Clock::now();
    const bool has_watches = triggers_.WatchFolders(cause);
    const Result<ScanSchedule::Outcome> scanned = Attempt([&] { return Scan(cause, stop); });
    scan_log_.Report(scanned.error());
    if (!scanned) {
      NoteScan(nullptr, {.blocked = scanned.error()}, OccasionOf(cause).trigger, start);
      if (publisher_) publisher_->Offer(std::nullopt, {});
    }
    ScanSchedule::Outcome outcome = scanned ? *scanned : ScanSchedule::Outcome{.blocked = true};
    outcome.had_event = cause != Cause::kTimer;
    outcome.blind = outcome.blind || !has_watches;
    is_settled_ = !outcome.unsettled && !outcome.blocked && !outcome.blind;
    work.reset();
    cause = Await(schedule.Next(Clock::now(), outcome), heartbeat, stop);
  }
}

ScanSchedule::Outcome ScanLoop::Scan(Cause cause, const std::stop_token& stop) {
  const Instant start = Clock::now();
  const auto snapshot = std::make_shared<Snapshot>(Snapshot{.node_name = options_.node_name, .usage_wanted = false});
  const ClusterWatch::Status objects = FillObjects(*snapshot);
  // Events that never stop would keep the timer from firing.
  const bool thorough = cause == Cause::kTimer || cause == Cause::kKubelet || start - last_thorough_scan_ > 1min;
  if (thorough) last_thorough_scan_ = start;
  host_.Collect(*snapshot, stop, thorough);
  if (stop.stop_requested()) return {};

  const auto ledger = std::make_shared<const Ledger>(BuildLedger(snapshot, settings_, history_));
  const std::string blocked = WhyBlocked(*ledger, objects);
  const bool is_torn = blocked.empty() && IsBetweenWrites(*ledger);
  const Occasion occasion = OccasionOf(cause);
  if (publisher_ && !is_torn)
    publisher_->Offer(blocked.empty() ? BuildTopologyObject(*ledger, options_.topology) : std::nullopt, occasion);
  KeepOffPinnedCpus(*ledger);
  history_ = ledger->history;
  if (is_torn) return {.unsettled = true};

  NoteScan(ledger, {ledger->managers.ok(), objects.current, blocked}, occasion.trigger, start);
  if (fingerprint_file_ && blocked.empty()) fingerprint_file_->Update(*ledger);
  if (events_ && objects.current) {
    for (Event& event : refusals_.Observe(*ledger, [this] { return ledgers_.Whole(); }))
      events_->Send(std::move(event));
  }
  if (watch_) watch_->NoteDisagreement(ledger->unsettled);
  FollowUsage(*ledger);
  if (objects.current || !objects.problem.empty()) api_log_.Report(objects.problem);
  ledger_log_.ReportScanned(ledger, objects.current);
  return {.unsettled = ledger->unsettled,
          .blocked = !blocked.empty(),
          .blind = !snapshot->pods || !snapshot->kubelet.config || HasUnreadableCheckpoint(*ledger)};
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

void ScanLoop::KeepOffPinnedCpus(const Ledger& ledger) {
  const Snapshot& snapshot = *ledger.snapshot;
  // With neither source, nothing seems to be held.
  if (!snapshot.topology || (!ledger.managers && !snapshot.kubelet.cpu_checkpoint)) return;
  const CpuSet ordinary = snapshot.topology->online - snapshot.topology->isolated;
  confinement_.KeepTo(ordinary - ledger.held.cpus);
  if (ledger.managers) reserved_cpus_file_.Write(ordinary - snapshot.kubelet.pod_resources->allocatable.cpus);
}

// The first pass waits for the first ledger, which tells the sampler where it may run.
void ScanLoop::FollowUsage(const Ledger& ledger) {
  if (options_.usage_interval == Duration()) return;
  usage_collector_.Follow(ledger);
  if (!usage_loop_)
    usage_loop_.emplace(usage_collector_, ledgers_, options_.usage_interval,
                        [this](Duration took) { ReportUsage(took); });
}

void ScanLoop::ReportUsage(Duration pass_took) {
  last_usage_pass_ = pass_took;
  const std::shared_ptr<const Ledger> scanned = ledgers_.Scanned();
  if (!scanned || !state_.Get().has_objects) return;
  const std::shared_ptr<const Ledger> whole = ledgers_.Whole();
  if (!whole) return;
  if (usage_publisher_) usage_publisher_->Offer(*whole);
  ledger_log_.ReportMeasured(*whole, *scanned);
}

void ScanLoop::PrepareToExit() {
  if (!cap_loop_) return;
  cap_loop_->Stop();
  events_->Flush(kTimeForLastEvents);
}

std::string ScanLoop::WhyNotReady() {
  if (std::string blocked = state_.Get().blocked; !blocked.empty()) return blocked;
  // A kubelet that dies leaves its socket behind and causes no event. Knocking here costs nothing while nobody asks.
  if (const Instant now = Clock::now(); now - last_knock_.load() > kPauseBetweenKnocks) {
    if (!ListenerOf(options_.kubelet.socket) && !IsFolder(options_.kubelet.socket)) {
      triggers_.Poke(Cause::kKubelet);
      return "the kubelet does not answer at " + options_.kubelet.socket;
    }
    last_knock_ = now;
  }
  return publisher_ ? publisher_->status().problem : "";
}

void ScanLoop::AddMetrics(Exposition& out) {
  AgentFigures figures{state_.Get().scanning, last_usage_pass_};
  if (publisher_) figures.publishing = publisher_->status();
  if (usage_publisher_) figures.reporting = usage_publisher_->status();
  if (events_) figures.event_failures = events_->failures();
  AddNodeMetrics(ledgers_.Whole().get(), figures, DetailOf(options_), out);
  if (options_.peer.kind == PeerMode::Kind::kNfd) AddNfdMetrics(figures, NODELEDGER_VERSION, out);
  if (options_.peer.kind == PeerMode::Kind::kRte) AddRteMetrics(figures, options_.node_name, out);
}

}  // namespace nodeledger
