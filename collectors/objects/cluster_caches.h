#pragma once

#include <vector>

#include "accounting/signals/cluster.h"
#include "accounting/snapshot.h"
#include "kube/cache.h"

namespace nodeledger {

// The aggregator's copy of the whole cluster: of each object, only what accounting needs. Thread-safe.
class ClusterCaches {
 public:
  struct Feed {
    kube::Collection collection;
    kube::Store* store = nullptr;
  };

  struct Health {
    bool is_usable = true;    // false while a list is loading, or while one that we cannot do without is failing
    bool is_complete = true;  // false if some quotas may be missing
    std::string problem;
  };

  // Pods' omissions take room, so they are kept only on request.
  explicit ClusterCaches(bool with_omissions);

  // Each collection with the store that is to be kept in step with it.
  std::vector<Feed> Feeds();

  // Fills in all but the times. A quota system that is not installed is simply absent.
  Health Fill(ClusterSnapshot& snapshot) const;

 private:
  // An object that cannot be read costs nothing but itself.
  template <typename T>
  struct Decoded {
    std::optional<T> value;
    std::shared_ptr<const Finding> finding;

    std::size_t version = 0;  // a digest of its resourceVersion

    bool operator==(const Decoded& other) const { return version == other.version; }
  };
  template <typename T>
  using Tolerant = kube::Cache<Decoded<T>>;

  template <typename Decode>
  static auto Tolerating(const char* kind, Decode decode);

  Tolerant<ClusterPod> pods_;
  Tolerant<ResourceQuota> resource_quotas_;
  Tolerant<Namespace> namespaces_;
  kube::Cache<NodeUsage> node_usages_;
  Tolerant<Node> nodes_;
  Tolerant<ElasticQuota> koordinator_quotas_;
  Tolerant<ElasticQuota> plugin_quotas_;
  Tolerant<Tenant> tenants_;
  Tolerant<GpuClass> gpu_classes_;
};

}  // namespace nodeledger
