#include "accounting/signals/cluster_ledger.h"

namespace nodeledger {

ClusterLedger BuildClusterLedger(const std::shared_ptr<ClusterSnapshot>& snapshot, NodeTracker& nodes) {
  ClusterLedger ledger{.snapshot = snapshot};
  const ClusterSnapshot& cluster = *ledger.snapshot;
  ledger.findings = cluster.findings;
  nodes.Update(cluster, ledger.findings);
  ledger.quotas = ComputeQuotas(cluster.quotas, cluster.wall_time, cluster.malformed_quotas);
  snapshot->quotas.pods.reset();
  ledger.departed = FindDepartedPods(cluster, nodes);
  ledger.uses = SumQuotaUse(ledger.quotas, cluster, nodes, ledger.departed);
  return ledger;
}

}  // namespace nodeledger
