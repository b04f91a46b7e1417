#include "agent/daemon.h"

#include <csignal>
#include <thread>

#include "agent/cluster/aggregator.h"
#include "agent/node/scan_loop.h"
#include "agent/service_manager.h"
#include "agent/serving/http_server.h"
#include "support/heap.h"
#include "support/log.h"
#include "support/text.h"

namespace nodeledger {
namespace {

using Roles = std::vector<std::unique_ptr<Role>>;

template <typename Ask>
std::string FirstProblem(const Roles& roles, Ask ask) {
  for (const auto& role : roles) {
    if (std::string problem = ((*role).*ask)(); !problem.empty()) return problem;
  }
  return "";
}

HttpServer::Reply Verdict(const std::string& problem) {
  return problem.empty() ? HttpServer::Reply{200, "ok\n"} : HttpServer::Reply{503, Printable(problem) + '\n'};
}

HttpServer::Reply Route(std::string_view path, const Roles& roles) {
  if (path == "/healthz") return Verdict(FirstProblem(roles, &Role::WhyUnhealthy));
  if (path == "/readyz") return Verdict(FirstProblem(roles, &Role::WhyNotReady));
  if (path != "/metrics") return {404, "there are /metrics, /healthz and /readyz\n"};
  Exposition out;
  out.Add("build_info", "Always 1; the label has the version.", With({}, "version", NODELEDGER_VERSION), true);
  out.Add("ready", "1 while /readyz answers 200.", {}, FirstProblem(roles, &Role::WhyNotReady).empty());
  for (const auto& role : roles) role->AddMetrics(out);
  return {200, std::move(out).Render(), "text/plain; version=0.0.4; charset=utf-8"};
}

// Blocked here, and so in every thread, until sigwait takes them.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

// Empty once all is published; else why not, after a fair wait or a signal.
std::string AwaitReadiness(const Roles& roles, const sigset_t& stop_signals) {
  constexpr timespec kPause{.tv_nsec = 20'000'000};
  const Instant deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  while (true) {
    std::string problem = FirstProblem(roles, &Role::WhyNotReady);
    if (problem.empty() || std::chrono::steady_clock::now() > deadline ||
        sigtimedwait(&stop_signals, nullptr, &kPause) > 0)
      return problem;
  }
}

}  // namespace

ExitCode RunDaemon(const Options& options) {
  TuneHeap();
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  const sigset_t stop_signals = BlockStopSignals();

  const bool is_agent = options.command == Options::Command::kAgent;
  Roles roles;
  if (is_agent) roles.push_back(std::make_unique<ScanLoop>(options));
  if (!is_agent || options.aggregate) roles.push_back(std::make_unique<Aggregator>(options));
  std::optional<HttpServer> server;
  if (!options.listen.empty())
    server.emplace(options.listen, options.tls, [&roles](std::string_view path) { return Route(path, roles); });
  Log(LogLevel::kInfo, "nodeledger " NODELEDGER_VERSION +
                           (is_agent ? " on node " + options.node_name : " aggregating") +
                           (server ? ", listening on " + server->address() : ""));

  const ServiceManager systemd;
  // The first role's loop feeds the watchdog, for as long as no other is stuck.
  Heartbeat heartbeat{systemd.feeding_interval()};
  if (heartbeat.interval) {
    heartbeat.beat = [&] {
      if (FirstProblem(roles, &Role::WhyUnhealthy).empty()) systemd.Tell("WATCHDOG=1");
    };
  }
  systemd.Tell("READY=1");
  std::vector<std::jthread> threads;
  for (const auto& role : roles)
    threads.emplace_back(
        [&role, own = std::exchange(heartbeat, {})](const std::stop_token& stop) { role->Run(own, stop); });
  if (options.oneshot) {
    if (const std::string problem = AwaitReadiness(roles, stop_signals); !problem.empty())
      throw std::runtime_error("--oneshot: " + problem);
  } else {
    int signal = 0;
    sigwait(&stop_signals, &signal);
  }
  systemd.Tell("STOPPING=1");
  Log(LogLevel::kInfo, "stopping; what is published stays");
  for (std::jthread& thread : threads) thread.request_stop();
  return kExitSuccess;
}

}  // namespace nodeledger
