#include "agent/node/node_agent.h"

#include <malloc.h>

#include <csignal>

#include "agent/node/http_server.h"
#include "agent/node/scan_loop.h"
#include "support/text.h"

namespace nodeledger {
namespace {

HttpServer::Reply Verdict(const std::string& problem) {
  return problem.empty() ? HttpServer::Reply{200, "ok\n"} : HttpServer::Reply{503, Printable(problem) + '\n'};
}

HttpServer::Reply Route(std::string_view path, ScanLoop& loop, const Options& options) {
  if (path == "/healthz") return Verdict(loop.WhyUnhealthy());
  if (path == "/readyz") return Verdict(loop.WhyNotReady());
  if (path != "/metrics") return {404, "there are /metrics, /healthz and /readyz\n"};
  AgentFigures figures = loop.figures();
  figures.version = NODELEDGER_VERSION;
  return {200, RenderMetrics(loop.ledger().get(), figures, options.pod_metrics),
          "text/plain; version=0.0.4; charset=utf-8"};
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

ExitCode RunNodeAgent(const Options& options) {
  // The threads mostly sleep, and a heap for each would only cost memory.
  mallopt(M_ARENA_MAX, 1);  // NOLINT(concurrency-mt-unsafe): there is one thread so far
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  const sigset_t stop_signals = BlockStopSignals();

  ScanLoop loop(options);
  std::optional<HttpServer> server;
  if (!options.listen.empty())
    server.emplace(options.listen, [&](std::string_view path) { return Route(path, loop, options); });
  Log(LogLevel::kInfo, "nodeledger " NODELEDGER_VERSION " on node " + options.node_name +
                           (server ? ", listening on " + server->address() : ""));

  const std::jthread scans([&loop](const std::stop_token& stop) { loop.Run(stop); });
  int signal = 0;
  sigwait(&stop_signals, &signal);
  Log(LogLevel::kInfo, "stopping; what is published stays");
  return kExitSuccess;
}

}  // namespace nodeledger
