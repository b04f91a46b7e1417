#include "collectors/objects/published_kinds.h"

#include "collectors/objects/core_kinds.h"

namespace nodeledger {

const KindSpec kNodeStates{
    .group = "nodeledger.io",
    .versions = "v1alpha1",
    .kind = "NodeState",
    .resource = "nodestates",
    .scope = KindSpec::Scope::kCluster,
    .captured = "metadata{creationTimestamp generation managedFields{time} ownerReferences{kind uid}} spec"};

const KindSpec kNodeResourceTopologies{.group = "topology.node.k8s.io",
                                       .versions = "v1alpha2 v1alpha1",
                                       .kind = "NodeResourceTopology",
                                       .resource = "noderesourcetopologies",
                                       .scope = KindSpec::Scope::kCluster,
                                       .captured =
                                           "metadata{creationTimestamp generation managedFields{manager time "
                                           "fieldsV1{f:zones{}}}} topologyPolicies attributes zones"};

const KindSpec kQuotaUsages{.group = "nodeledger.io",
                            .versions = "v1alpha1",
                            .kind = "QuotaUsage",
                            .resource = "quotausages",
                            .captured = "metadata{creationTimestamp generation managedFields{time}} status"};

const KindSpec kClusterQuotaUsages{.group = "nodeledger.io",
                                   .versions = "v1alpha1",
                                   .kind = "ClusterQuotaUsage",
                                   .resource = "clusterquotausages",
                                   .scope = KindSpec::Scope::kCluster,
                                   .captured = "metadata{creationTimestamp generation managedFields{time}} status"};

const KindSpec kUsageTotals{.group = "nodeledger.io",
                            .versions = "v1alpha1",
                            .kind = "UsageTotals",
                            .resource = "usagetotals",
                            .scope = KindSpec::Scope::kCluster,
                            .captured = "spec"};

const KindSpec kUsageHistories{.group = "nodeledger.io",
                               .versions = "v1alpha1",
                               .kind = "UsageHistory",
                               .resource = "usagehistories",
                               .scope = KindSpec::Scope::kCluster,
                               .captured = "spec",
                               .page_size = 50};

const KindSpec kEvents{.versions = "v1",
                       .kind = "Event",
                       .resource = "events",
                       .presence = KindSpec::Presence::kRequired,
                       .captured = "involvedObject{name uid} reason message lastTimestamp"};

const std::vector<const KindSpec*>& KindsInClusterCaptures() {
  static const std::vector<const KindSpec*> kKinds = [] {
    std::vector<const KindSpec*> kinds = KindsInFiles();
    kinds.insert(kinds.end(), {&kNodeStates, &kNodeResourceTopologies, &kNodeUsages, &kQuotaUsages,
                               &kClusterQuotaUsages, &kUsageTotals, &kUsageHistories, &kEvents});
    return kinds;
  }();
  return kKinds;
}

}  // namespace nodeledger
