#pragma once

#include "agent/cluster/term.h"
#include "agent/role.h"
#include "kube/election.h"
#include "support/guarded.h"

namespace nodeledger {

inline constexpr const char* kLeaseName = "nodeledger";

// The cluster role. Any number may run; only the one that holds the Lease watches the cluster and writes.
class Aggregator final : public Role {
 public:
  // `cluster` must outlive it.
  Aggregator(AggregatorSettings settings, kube::Cluster& cluster);

  void Run(const Heartbeat& heartbeat, const std::stop_token& stop) override;
  // One that waits its turn is ready.
  Status Readiness() override;
  void AddMetrics(Exposition& out) override;

  // Rounds come each second, or less often so as to take at most a tenth of a CPU.
  static Duration PauseAfter(Duration cpu_time, const AggregatorSettings& settings);

 private:
  struct State {
    bool leads = false;
    Status health;
    std::shared_ptr<const std::vector<QuotaSample>> samples;
    AggregatorWrites writes;
    Duration last_round{};
    FindingCounts findings;
    std::vector<std::string> stale_nodes;
  };

  void Lead(const std::stop_token& stop, kube::ServerClock clock);

  const AggregatorSettings settings_;
  kube::Cluster& cluster_;
  AggregatorTotals totals_;  // for the thread of the current term
  Guarded<State> state_;
  Guarded<Status> lease_status_;
};

}  // namespace nodeledger
