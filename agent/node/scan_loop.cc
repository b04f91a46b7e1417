#include "agent/node/scan_loop.h"

#include "agent/connect.h"
#include "collectors/objects/object_files.h"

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
      triggers_(options.kubelet),
      settings_{kAbsenceGrace, kFindingPersistence, options.scheduler_view} {
  if (!options.objects.empty()) given_objects_ = ReadObjectFiles(options.objects, options.node_name);
  if (!options.enforce_cpu || !cluster_) ReleaseLeftCaps(options, host_.cgroups());
  if (!cluster_) return;
  if (!given_objects_) watch_.emplace(**cluster_, options.node_name, [this] { triggers_.Poke(Cause::kObjects); });
  if (WantsTopology(options)) publisher_.emplace(**cluster_, options.node_name, options.shadow);
  if (options.publish && options.publish_usage && !options.shadow && options.usage_interval != Duration()) {
    usage_publisher_.emplace(**cluster_, options.node_name, options.report_interval, options.usage_interval);
  }
  if (options.publish && !options.shadow && watch_) events_.emplace(**cluster_);
  if (!options.enforce_cpu) return;
  settings_.sparing = SparingRulesFor(options, **cluster_);

  cap_loop_.emplace(options, **cluster_, host_.cgroups(), *events_, [this] { return state_.Get().ledger; });
}

void ScanLoop::Run(const std::stop_token& stop) {
  ScanSchedule schedule(options_.interval);
  for (std::optional<Cause> cause; !stop.stop_requested();) {
    stall_.Begin();
    const bool has_watches = triggers_.WatchFolders();
    const bool is_behind = publisher_ && !publisher_->status().problem.empty();
    const Result<ScanSchedule::Outcome> scanned = Attempt([&] {
      return Scan(is_behind ? "it was missing or out of date" : Describe(cause.value_or(Cause::kTimer)), stop);
    });
    scan_log_.Report(scanned.error());
    if (!scanned) {
      state_.Set({.blocked = scanned.error(), .scans = state_.Get().scans});
      if (publisher_) publisher_->Offer(std::nullopt, "");
    }
    ScanSchedule::Outcome outcome = scanned ? *scanned : ScanSchedule::Outcome{.blocked = true};
    outcome.had_event = cause >= Cause::kObjects;
    outcome.blind = outcome.blind || !has_watches;
    stall_.End();
    cause = triggers_.Wait(schedule.Next(Clock::now(), outcome), stop);
  }
}

ScanSchedule::Outcome ScanLoop::Scan(const std::string& cause, const std::stop_token& stop) {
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
    publisher_->Offer(blocked.empty() ? BuildTopologyObject(*ledger, options_.topology) : std::nullopt, cause);
  state_.Set({ledger, blocked, state_.Get().scans + 1, Clock::now() - start, usage.pass_took});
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
  AgentFigures figures{.scans = state.scans, .last_scan = state.last_scan, .last_usage_pass = state.last_usage_pass};
  if (publisher_) figures.publishing = publisher_->status();
  if (usage_publisher_) figures.reporting = usage_publisher_->status();
  AddNodeMetrics(state.ledger.get(), figures, options_.pod_metrics, out);
}

}  // namespace nodeledger
