#pragma once

#include <memory>
#include <optional>
#include <string>

#include "agent/connect.h"
#include "agent/cpu_confinement.h"
#include "agent/node/cap_loop.h"
#include "agent/node/scan_schedule.h"
#include "agent/node/triggers.h"
#include "agent/node/usage_loop.h"
#include "agent/options.h"
#include "agent/role.h"
#include "collectors/host_collector.h"
#include "collectors/objects/cluster_watch.h"
#include "collectors/objects/object_set.h"
#include "reporters/drop_in/readiness_gates.h"
#include "reporters/ledger_log.h"
#include "reporters/metrics.h"
#include "reporters/refusal_events.h"
#include "reporters/topology/fingerprint_file.h"
#include "reporters/topology/publisher.h"
#include "reporters/usage/node_usage_publisher.h"

namespace nodeledger {

// The agent's main loop: on each event, Snapshot to Ledger to publisher. All but Run are thread-safe.
class ScanLoop final : public Role {
 public:
  // Construct it before any thread exists. Throws std::runtime_error on a bad named file. The arguments must outlive
  // it.
  ScanLoop(const Options& options, const FoundCluster& cluster);

  void Run(const Heartbeat& heartbeat, const std::stop_token& stop) override;

  void PrepareToExit() override;

  // Ready means that the kubelet answers and, if we publish the topology, that it shows our figures.
  std::string WhyNotReady() override;
  void AddMetrics(Exposition& out) override;

 private:
  struct State {
    bool has_answer = false;           // of the kubelet
    bool has_objects = false;          // current ones
    std::string blocked = "starting";  // why nothing can be published
    ScanFigures scanning;
  };

  void StartReporters();
  Triggers::Cause Await(std::optional<Instant> deadline, const Heartbeat& heartbeat, const std::stop_token& stop);
  ScanSchedule::Outcome Scan(Triggers::Cause cause, const std::stop_token& stop);
  [[nodiscard]] Occasion OccasionOf(Triggers::Cause cause) const;
  void NoteScan(std::shared_ptr<const Ledger> ledger, State state, Trigger trigger, Instant start);
  [[nodiscard]] ReadinessGates::State GateState() const;
  ClusterWatch::Status FillObjects(Snapshot& snapshot);
  [[nodiscard]] std::string WhyBlocked(const Ledger& ledger, const ClusterWatch::Status& objects) const;
  void KeepOffPinnedCpus(const Ledger& ledger);
  void FollowUsage(const Ledger& ledger);
  void ReportUsage(Duration pass_took);

  const Options& options_;
  const FoundCluster& cluster_;
  std::optional<ClusterObjects> given_objects_;
  HostCollector host_;
  UsageCollector usage_collector_;
  Triggers triggers_;
  Ledgers ledgers_;
  Guarded<State> state_;
  std::atomic<Duration> last_usage_pass_{};
  LedgerLog ledger_log_;
  std::atomic<bool> is_published_ = false;
  std::atomic<Instant> last_knock_{};  // that the kubelet answered

  // Run's thread alone uses these.
  LedgerSettings settings_;
  History history_;
  Instant last_scan_ = std::chrono::steady_clock::now();
  std::optional<FingerprintFile> fingerprint_file_;
  Instant last_thorough_scan_;
  Instant last_poll_ = last_scan_;
  bool is_settled_ = false;  // by the last scan, which also had the pods
  RefusalEvents refusals_;
  CpuConfinement confinement_;
  ReservedCpusFile reserved_cpus_file_;
  ProblemLog api_log_{"API server"};
  ProblemLog scan_log_{"scan"};

  // These have threads that use the members above, so they come last.
  std::optional<ClusterWatch> watch_;
  std::optional<ReadinessGates> gates_;
  std::optional<TopologyPublisher> publisher_;
  std::optional<NodeUsagePublisher> usage_publisher_;
  std::optional<EventSender> events_;
  std::optional<CapLoop> cap_loop_;
  std::optional<UsageLoop> usage_loop_;
};

}  // namespace nodeledger
