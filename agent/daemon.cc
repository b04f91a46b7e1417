#include "agent/daemon.h"

#include <malloc.h>

#include <csignal>
#include <thread>

#include "agent/cluster/aggregator.h"
#include "agent/http_server.h"
#include "agent/node/scan_loop.h"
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

}  // namespace

ExitCode RunDaemon(const Options& options) {
  // The threads mostly sleep, and a heap for each would only cost memory.
  mallopt(M_ARENA_MAX, 1);  // NOLINT(concurrency-mt-unsafe): there is one thread so far
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  const sigset_t stop_signals = BlockStopSignals();

  const bool is_agent = options.command == Options::Command::kAgent;
  Roles roles;
  if (is_agent) roles.push_back(std::make_unique<ScanLoop>(options));
  if (!is_agent || options.aggregate) roles.push_back(std::make_unique<Aggregator>(options));
  std::optional<HttpServer> server;
  if (!options.listen.empty())
    server.emplace(options.listen, [&roles](std::string_view path) { return Route(path, roles); });
  Log(LogLevel::kInfo, "nodeledger " NODELEDGER_VERSION +
                           (is_agent ? " on node " + options.node_name : " aggregating") +
                           (server ? ", listening on " + server->address() : ""));

  std::vector<std::jthread> threads;
  for (const auto& role : roles) threads.emplace_back([&role](const std::stop_token& stop) { role->Run(stop); });
  int signal = 0;
  sigwait(&stop_signals, &signal);
  Log(LogLevel::kInfo, "stopping; what is published stays");
  for (std::jthread& thread : threads) thread.request_stop();
  return kExitSuccess;
}

}  // namespace nodeledger
