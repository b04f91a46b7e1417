#pragma once

#include "accounting/advice/advice.h"
#include "agent/commands/cluster_nodes.h"
#include "agent/commands/stored_history.h"

namespace nodeledger {

// The quotas and pods of the cluster as they are now, or those of the options' namespace.
class PresentState {
 public:
  // `observer` must outlive this object.
  explicit PresentState(Observer& observer);

  [[nodiscard]] const Ledger& ledger() const { return ledger_; }

  // `stored` must have loaded DaysOfAdvice. Throws std::runtime_error if the pods are unknown.
  advice::Advised Advise(const ClusterNodes& cluster, StoredHistory& stored);

 private:
  struct PodIdentity {
    Uid uid;
    std::string workload;
  };

  std::vector<advice::LivePod> LivePods(const ClusterNodes& cluster);

  Observer& observer_;
  std::map<PodName, PodIdentity> identities_;
  Ledger ledger_;
};

history::Span DaysOfAdvice(history::Day today);

}  // namespace nodeledger
