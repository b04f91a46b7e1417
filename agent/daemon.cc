#include "agent/daemon.h"

#include <csignal>
#include <thread>

#include "agent/cluster/aggregator.h"
#include "agent/connect.h"
#include "agent/node/cap_loop.h"
#include "agent/node/node_agent.h"
#include "agent/service_manager.h"
#include "agent/serving/http_server.h"
#include "agent/serving/routes.h"
#include "support/heap.h"
#include "support/log.h"
#include "support/sleep.h"
#include "support/watched_work.h"

namespace nodeledger {
namespace {

using Roles = std::vector<Role*>;

// Well within a pod's default termination grace period of 30 s.
constexpr std::chrono::seconds kTimeToStop(10);

Status Readiness(const Roles& roles) {
  Status status;
  for (Role* role : roles) status.Update(role->Readiness());
  return status;
}

PackedText RenderMetrics(const Roles& roles, const FoundCluster& cluster) {
  Exposition out;
  out.Add("build_info", "Always 1; the label has the version.", With({}, "version", NODELEDGER_VERSION), true);
  out.Add("ready", "1 while /readyz answers 200.", {}, Readiness(roles).ok());
  if (const std::optional<kube::Validity> validity = cluster ? (*cluster)->credentials().validity() : std::nullopt) {
    out.Add("credentials_expiry_timestamp_seconds", "When our token or certificate for the API server expires.", {},
            validity->expires);
    out.Add("credentials_issue_timestamp_seconds", "When our token or certificate for the API server was issued.", {},
            validity->issued);
  }
  for (Role* role : roles) role->AddMetrics(out);
  return std::move(out).Render();
}

kube::Cluster& ClusterFor(const std::string& purpose, const FoundCluster& cluster) {
  if (!cluster) throw std::runtime_error(purpose + " needs a cluster: " + cluster.error());
  return **cluster;
}

AggregatorSettings AggregatorSettingsOf(const Options& options) {
  return {options.node_name,
          options.report_interval,
          options.signal_hold,
          options.ModeOf(options.enforce_cpu),
          options.ModeOf(options.enforce_inherited),
          options.write_rate,
          options.command == Options::Command::kAggregate ? options.reserved_cpus_file : "",
          options.quota_settings};
}

// If the agent does not enforce, undoes the caps that an earlier run left and returns null.
std::unique_ptr<CapLoop> StartCapLoop(const Options& options, const FoundCluster& cluster, NodeAgent& node) {
  if (!options.enforce_cpu || !cluster) {
    ReleaseLeftCaps(options.state_dir, node.cgroups());
    return nullptr;
  }
  CapSettings settings{options.node_name, options.state_dir, options.report_interval,
                       options.ModeOf(options.enforce_cpu), SparingRulesFor(options, cluster)};
  return std::make_unique<CapLoop>(std::move(settings), **cluster, node.cgroups(), node.events(), node.ledgers());
}

// Blocks SIGTERM and SIGINT. Threads started later inherit the mask, so the signals stay pending until sigwait.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

// Waits until everything is published. Fails after 20 s, or on a signal.
Status AwaitReadiness(const Roles& roles, const sigset_t& stop_signals) {
  constexpr timespec kPause{.tv_nsec = 20'000'000};
  const Instant deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  while (true) {
    Status readiness = Readiness(roles);
    if (readiness || std::chrono::steady_clock::now() > deadline || sigtimedwait(&stop_signals, nullptr, &kPause) > 0)
      return readiness;
  }
}

// Waits until `path` is a valid kubeconfig. Returns false if a stop signal comes first.
bool AwaitKubeconfig(const std::string& path, const sigset_t& stop_signals) {
  constexpr timespec kPause{.tv_sec = 2};
  ProblemLog log("kubeconfig");
  while (sigtimedwait(&stop_signals, nullptr, &kPause) < 0) {
    if (!StatusOf(path)) continue;
    const Status loaded = Attempt([&path] { kube::LoadKubeconfig({path}); });
    if (loaded) return true;
    log.Report(loaded);
  }
  return false;
}

void ExitUnlessStoppedInTime(const std::stop_token& has_stopped) {
  if (!Sleep(kTimeToStop, has_stopped)) return;
  Log(LogLevel::kWarning, "a thread is stuck; exiting without it");
  std::_Exit(kExitSuccess);
}

}  // namespace

ExitCode RunDaemon(const Options& options) {
  const bool is_agent = options.command == Options::Command::kAgent;
  // The aggregator must save memory. The agent has little of it, and its write must not wait for the scan's thread.
  TuneHeap(!is_agent || options.aggregate);
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  const sigset_t stop_signals = BlockStopSignals();
  std::jthread exit_timer;  // first, so that it outlasts every other thread

  const FoundCluster cluster = FindCluster(options);
  Roles roles;
  std::optional<NodeAgent> node;
  if (is_agent) roles.push_back(&node.emplace(options, cluster));
  const std::unique_ptr<CapLoop> caps = node ? StartCapLoop(options, cluster, *node) : nullptr;
  std::optional<Aggregator> aggregator;
  if (!is_agent || options.aggregate)
    roles.push_back(&aggregator.emplace(AggregatorSettingsOf(options), ClusterFor("the aggregator", cluster)));

  std::optional<Routes> routes;
  std::optional<HttpServer> server;
  if (!options.listen.empty()) {
    routes.emplace(Routes::Sources{[&] { return Readiness(roles); }, [&] { return RenderMetrics(roles, cluster); }},
                   options.metrics_auth ? &ClusterFor("--metrics-auth", cluster) : nullptr);
    server.emplace(options.listen, options.tls, std::bind_front(&Routes::Serve, &*routes));
  }
  Log(LogLevel::kInfo, "nodeledger " NODELEDGER_VERSION +
                           (is_agent ? " on node " + options.node_name : " aggregating") +
                           (server ? ", listening on " + server->address() : ""));

  const ServiceManager systemd;
  // The first role's loop feeds the systemd watchdog, but only while no other loop is stuck.
  Heartbeat heartbeat{systemd.feeding_interval()};
  if (heartbeat.interval) {
    heartbeat.beat = [&] {
      if (WatchedWork::Liveness()) systemd.Tell("WATCHDOG=1");
    };
  }
  systemd.Tell("READY=1");
  std::vector<std::jthread> threads;
  for (Role* role : roles)
    threads.emplace_back(
        [role, own = std::exchange(heartbeat, {})](const std::stop_token& stop) { role->Run(own, stop); });
  if (options.oneshot) {
    if (const Status readiness = AwaitReadiness(roles, stop_signals); !readiness)
      throw std::runtime_error("--oneshot: " + readiness.error());
  } else if (cluster || options.awaited_kubeconfig.empty()) {
    int signal = 0;
    sigwait(&stop_signals, &signal);
  } else if (AwaitKubeconfig(options.awaited_kubeconfig, stop_signals)) {
    Log(LogLevel::kInfo, "starting again with " + options.awaited_kubeconfig);
    return kStartAgain;
  }
  systemd.Tell("STOPPING=1");
  Log(LogLevel::kInfo, "stopping; the published objects stay in place");
  for (std::jthread& thread : threads) thread.request_stop();
  exit_timer = std::jthread(ExitUnlessStoppedInTime);
  if (caps) caps->Stop();
  return kExitSuccess;
}

}  // namespace nodeledger
