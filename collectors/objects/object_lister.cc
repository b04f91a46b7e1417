#include "collectors/objects/object_lister.h"

#include <algorithm>
#include <array>

#include "collectors/objects/kinds.h"

namespace nodeledger {
namespace {

class Lister {
 public:
  Lister(kube::ApiClient& client, ObjectSet& objects) : client_(client), objects_(objects) {}

  // Returns the error, or nothing. Once the server has proved to be away, it is not waited for again.
  std::string List(const Kind& kind, const kube::Collection& collection) {
    const ObjectType type{kind.group, kind.name};
    if (!away_.empty()) return away_;
    try {
      client_.List(collection, "", {[] {}, [&](JsonView object) { objects_.Add(type, object, ""); }});
      return "";
    } catch (const kube::ApiError& error) {
      if (error.status() == kube::kNoResponse || error.status() == kube::kUnauthorized) away_ = error.what();
      return !type.group.empty() && IsNotInstalled(error, collection) ? "" : error.what();
    }
  }

  [[nodiscard]] const std::string& away() const { return away_; }

 private:
  // Rights are checked before routes, so a 403 does not say whether the kind exists. Discovery is open to all.
  bool IsNotInstalled(const kube::ApiError& error, const kube::Collection& collection) {
    if (error.status() != kube::kForbidden) return error.status() == kube::kNotFound;
    try {
      client_.Get(collection.path.substr(0, collection.path.rfind('/')));
      return false;
    } catch (const kube::ApiError& discovery) {
      return discovery.status() == kube::kNotFound;
    }
  }

  kube::ApiClient& client_;
  ObjectSet& objects_;
  std::string away_;
};

}  // namespace

kube::Collection PodsOfNode(const std::string& node_name) {
  return {kPods.path, kube::FieldEquals("spec.nodeName", node_name)};
}

kube::Collection NodeNamed(const std::string& node_name) {
  return {kNodes.path, kube::FieldEquals("metadata.name", node_name)};
}

ClusterObjects ListClusterObjects(kube::ApiClient& client, const ListScope& scope, const ObjectTap& tap) {
  const std::string& node_name = scope.node_name;
  ObjectSet set(node_name, tap);
  Lister lister(client, set);
  std::string quota_errors;
  const auto list_for_quotas = [&](const Kind& kind) {
    const std::string error = lister.List(kind, {kind.path});
    if (!error.empty()) quota_errors += (quota_errors.empty() ? "" : "; ") + error;
    return error.empty();
  };
  if (scope.admission_defaults) std::ranges::for_each(std::array{kRuntimeClasses, kLimitRanges}, list_for_quotas);
  if (scope.quotas)
    std::ranges::for_each(std::array{kResourceQuotas, kKoordinatorQuotas, kPluginQuotas, kTenants, kGpuClasses},
                          list_for_quotas);
  // Even where there is no quota, a check of the cluster must see an opt-in on a Namespace.
  if (set.HasQuotas() || (scope.quotas && node_name.empty())) list_for_quotas(kNamespaces);
  const bool has_all_nodes = set.HasKoordinatorQuotas() && list_for_quotas(kNodes);
  const bool has_all_pods = set.HasQuotas() && list_for_quotas(kPods);
  const bool for_node = !node_name.empty();
  const std::string node_error = for_node && !has_all_nodes ? lister.List(kNodes, NodeNamed(node_name)) : "";
  const std::string pods_error = for_node && !has_all_pods ? lister.List(kPods, PodsOfNode(node_name)) : "";

  ClusterObjects objects = std::move(set).Take();
  if (!node_error.empty()) objects.node = Failure{node_error};
  if (!pods_error.empty()) objects.pods = Failure{pods_error};
  if (!has_all_nodes) objects.quotas->cluster_allocatable.reset();
  if (!has_all_pods) objects.quotas->pods.reset();
  objects.quotas->error = quota_errors;
  if (!lister.away().empty()) objects.quotas = Failure{lister.away()};
  return objects;
}

}  // namespace nodeledger
