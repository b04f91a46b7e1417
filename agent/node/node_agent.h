#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "agent/connect.h"
#include "agent/cpu_confinement.h"
#include "agent/node/scan_loop.h"
#include "agent/node/usage_loop.h"
#include "agent/options.h"
#include "agent/reserved_cpus_file.h"
#include "collectors/dra/dra_watch.h"
#include "collectors/objects/cluster_objects.h"
#include "collectors/objects/cluster_watch.h"
#include "reporters/log/ledger_log.h"
#include "reporters/metrics/node_metrics.h"

namespace nodeledger {

// The node role. Connects the sources, the scan loop and the usage loop to the outputs. Every method but Run is
// thread-safe.
class NodeAgent final : public Role {
 public:
  // Construct the agent before any thread exists. Throws std::runtime_error if a file named in `options` is missing or
  // invalid. `cluster` must outlive the agent.
  NodeAgent(const Options& options, const FoundCluster& cluster);

  void Run(const Heartbeat& heartbeat, const std::stop_token& stop) override { scan_loop_.Run(heartbeat, stop); }
  // Ready means that the kubelet answers, and that each output is ready.
  Status Readiness() override;
  void AddMetrics(Exposition& out) override;

  // For the cap loop.
  cgroups::PodCgroups& cgroups() { return host_.cgroups(); }
  Ledgers& ledgers() { return ledgers_; }
  // Throws std::bad_optional_access if the agent sends no Events.
  EventSender& events() { return events_.value(); }

 private:
  struct State {
    Status publishable = Failure{"starting"};
    bool has_current_objects = false;
    std::uint64_t scans = 0;
    Duration last_scan_took{};
    Duration last_usage_pass_took{};
  };

  CacheStatus FillObjects(Snapshot& snapshot);
  void OnScan(const ScanResult& result);
  void OnPoll();
  void StartDra(const Options& options, const FoundCluster& cluster);
  void OnUsagePass(Duration took);
  void KeepOffPinnedCpus(const ZoneLedger& ledger);
  void FollowUsage(const ZoneLedger& ledger);
  Status CheckKubeletSocket();

  const OutputSettings settings_;
  const MetricsDetail metrics_detail_;
  const std::string kubelet_socket_;
  const Status cluster_status_;
  const bool topology_needs_cluster_;
  std::optional<ClusterObjects> given_objects_;
  HostCollector host_;
  UsageCollector usage_collector_;
  KernelReader kernel_reader_;  // only the usage loop uses it
  Triggers triggers_;
  Ledgers ledgers_;
  LedgerLog ledger_log_;
  Guarded<State> state_;
  std::atomic<Instant> last_socket_check_{};  // the last check that found the kubelet listening
  TopologySignal topology_signal_;
  std::atomic<Duration> routine_period_{};

  // The scan loop's thread alone uses these.
  ScanLoop scan_loop_;
  Instant last_scan_ = std::chrono::steady_clock::now();
  CpuConfinement confinement_;
  ReservedCpusFile reserved_cpus_file_;
  ProblemLog api_log_{"API server"};

  // These have threads that use the members above, so they come last.
  std::optional<ClusterWatch> watch_;
  std::optional<EventSender> events_;
  std::vector<std::unique_ptr<NodeOutput>> outputs_;
  std::optional<DraWatch> dra_watch_;
  std::optional<UsageLoop> usage_loop_;
};

}  // namespace nodeledger
