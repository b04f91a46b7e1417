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

 private:
  struct State {
    Status health;
    std::shared_ptr<const QuotaSamples> samples;
    AggregatorWrites writes;
    std::shared_ptr<const Counters> counters;
    Duration last_round{};
    Term::Backlogs backlogs;
    FindingCounts findings;
    std::vector<std::string> stale_nodes;
  };

  void Lead(const kube::Tenure& tenure, kube::ServerClock clock);

  const AggregatorSettings settings_;
  kube::Cluster& cluster_;
  AggregatorMemory memory_;  // but for its count of scrapes, only the thread that runs Lead uses it
  std::atomic<bool> leads_ = false;
  Guarded<State> state_;
  Guarded<Status> lease_status_;
};

}  // namespace nodeledger
