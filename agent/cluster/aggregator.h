#pragma once

#include <atomic>

#include "agent/cluster/term.h"
#include "agent/role.h"
#include "kube/election.h"
#include "support/guarded.h"

namespace nodeledger {

inline constexpr const char* kLeaseName = "nodeledger";

// The cluster role. Any number may run; only the one that holds the Lease watches the cluster and writes.
class Aggregator final : public Role {
 public:
  // `cluster` must outlive the aggregator.
  Aggregator(AggregatorSettings settings, kube::Cluster& cluster);

  void Run(const Heartbeat& heartbeat, const std::stop_token& stop) override;
  // A standby, which does not hold the Lease, counts as ready.
  Status Readiness() override;
  void AddMetrics(Exposition& out) override;

  // The time from the start of a round that used `cpu_time` to the start of the next. Normally one second, but longer
  // if needed to keep the aggregator to about a tenth of a CPU.
  static Duration PauseAfter(Duration cpu_time, const AggregatorSettings& settings);

 private:
  struct State {
    Status health;
    std::shared_ptr<const std::vector<QuotaSample>> samples;
    AggregatorWrites writes;
    Duration last_round{};
    FindingCounts findings;
    std::vector<std::string> stale_nodes;
  };

  void Lead(const kube::Tenure& tenure, kube::ServerClock clock);

  const AggregatorSettings settings_;
  kube::Cluster& cluster_;
  AggregatorTotals totals_;  // used only by the thread that runs Lead
  std::atomic<bool> leads_ = false;
  Guarded<State> state_;
  Guarded<Status> lease_status_;
};

}  // namespace nodeledger
