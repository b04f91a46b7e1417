#include "collectors/objects/cluster_objects.h"

#include <algorithm>

#include "accounting/quota/tally.h"

namespace nodeledger {

ClusterObjects ClusterObjectsOf(const ObjectStore& store, const std::string& node_name) {
  StoreContents contents = store.Read().contents;
  std::ranges::sort(contents.own_pods, {}, &Pod::name);
  std::ranges::sort(*contents.cluster.quotas.pods, {}, &PodCharge::SortKey);
  // The same invalid object can be given twice.
  const std::set<Finding> findings(contents.cluster.findings.begin(), contents.cluster.findings.end());
  for (const auto& claim : contents.dra.claims) {
    for (const auto& [name, count] : claim->spec.devices_by_class)
      contents.cluster.quotas.claimed[claim->name.ns][name + std::string(kDeviceClassKeySuffix)] += count;
  }
  const auto own = std::ranges::find(contents.nodes, node_name, &Node::name);
  return {own == contents.nodes.end() ? Result<Node>(NoSuchNode(node_name)) : **own,
          std::move(contents.own_pods),
          std::move(contents.cluster.quotas),
          {findings.begin(), findings.end()},
          std::nullopt,
          std::move(contents.dra)};
}

}  // namespace nodeledger
