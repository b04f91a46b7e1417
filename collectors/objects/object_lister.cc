#include "collectors/objects/object_lister.h"

#include <algorithm>

#include "collectors/objects/core_kinds.h"
#include "quotas/systems.h"

namespace nodeledger {
namespace {

class Lister {
 public:
  Lister(kube::Api& api, ObjectStore& store, const ObjectTap& tap) : api_(api), store_(store), tap_(tap) {}

  // Once the API server has failed to answer or has rejected our credentials, later lists fail without a request.
  Status List(const KindSpec& kind, kube::Collection collection) {
    if (!reachability_) return reachability_;
    kube::Store& feed = store_.FeedOf(kind);
    const auto begin = [&] {
      feed.BeginList();
      tap_.on_list(kind);
    };
    try {
      kube::ListServedVersion(api_, collection, "", {begin, [&feed](JsonView object) { feed.Listed(object); }});
      feed.EndList();
      return {};
    } catch (const kube::ApiError& error) {
      const Failure failure{error.what()};
      if (error.status() == kube::kNoResponse || error.status() == kube::kUnauthorized) reachability_ = failure;
      return !kind.group.empty() && IsNotInstalled(error, kind) ? Status() : failure;
    }
  }

  // Lists every object of the kind. On failure, marks the quotas as incomplete and returns false.
  bool ListForQuotas(const KindSpec& kind) {
    const Status status = List(kind, CollectionOf(kind));
    if (!status) completeness_ = Failure{completeness_.error() + (completeness_ ? "" : "; ") + status.error()};
    return status.ok();
  }

  [[nodiscard]] const Status& reachability() const { return reachability_; }
  [[nodiscard]] const Status& completeness() const { return completeness_; }

 private:
  // The API server authorizes a request before it routes it, so a 403 does not say whether the kind exists. Ask
  // discovery instead, which every user may read.
  bool IsNotInstalled(const kube::ApiError& error, const KindSpec& kind) {
    if (error.status() != kube::kForbidden) return error.status() == kube::kNotFound;
    return std::ranges::all_of(kind.Paths(), [this](const std::string& path) {
      try {
        api_.Get(path.substr(0, path.rfind('/')));
        return false;
      } catch (const kube::ApiError& discovery) {
        return discovery.status() == kube::kNotFound;
      }
    });
  }

  kube::Api& api_;
  ObjectStore& store_;
  const ObjectTap& tap_;
  Status reachability_;
  Status completeness_;
};

struct QuotaNeeds {
  bool has_quotas = false;
  bool all_nodes = false;
};

QuotaNeeds ListQuotas(Lister& lister, const ObjectStore& store) {
  QuotaNeeds needs;
  for (const KindSpec* kind : QuotaKinds()) {
    if (kind->presence == KindSpec::Presence::kFilesOnly) continue;
    lister.ListForQuotas(*kind);
    if (store.CountOf(*kind) == 0) continue;
    needs.has_quotas = needs.has_quotas || kind->quota_name != nullptr;
    needs.all_nodes = needs.all_nodes || kind->needs_all_nodes;
  }
  return needs;
}

}  // namespace

ClusterObjects ListClusterObjects(kube::Api& api, const ListScope& scope, const ObjectTap& tap) {
  const std::string& node_name = scope.node_name;
  ObjectStore store(KindsInFiles(), {{node_name}, tap});
  Lister lister(api, store, tap);
  if (scope.admission_defaults) {
    lister.ListForQuotas(kRuntimeClasses);
    lister.ListForQuotas(kLimitRanges);
  }
  const QuotaNeeds needs = scope.quotas ? ListQuotas(lister, store) : QuotaNeeds();
  const bool for_node = !node_name.empty();
  // A check of the whole cluster needs the Namespaces even without quotas, because a Namespace can have an opt-in.
  if (needs.has_quotas || (scope.quotas && !for_node)) lister.ListForQuotas(kNamespaces);
  const bool has_all_nodes = needs.all_nodes && lister.ListForQuotas(kNodes);
  const bool has_all_pods = needs.has_quotas && lister.ListForQuotas(kPods);
  const Status node = for_node && !has_all_nodes ? lister.List(kNodes, NodeNamed(node_name)) : Status();
  const Status pods = for_node && !has_all_pods ? lister.List(kPods, PodsOfNode(node_name)) : Status();

  ClusterObjects objects = ClusterObjectsOf(store, node_name);
  if (!node) objects.node = node.failure();
  if (!pods) objects.pods = pods.failure();
  if (!has_all_nodes) objects.quotas->cluster_allocatable.reset();
  if (!has_all_pods) objects.quotas->pods.reset();
  objects.quotas->completeness = lister.completeness();
  if (!lister.reachability()) objects.quotas = lister.reachability().failure();
  return objects;
}

}  // namespace nodeledger
