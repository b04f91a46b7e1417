#include "reporters/withdrawal.h"

#include <map>

#include "kube/api.h"
#include "kube/lease.h"
#include "quotas/resource_quota/object.h"
#include "reporters/enforcement/budget_wire.h"
#include "reporters/usage/quota_usage_wire.h"

namespace nodeledger {
namespace {

bool AnyObject(JsonView /*object*/) { return true; }

}  // namespace

void Withdrawer::Try(const std::function<void()>& step) {
  if (is_server_unreachable_) return;
  try {
    step();
  } catch (const kube::ApiError& error) {
    if (error.status() != kube::kNotFound) request_.on_failure(error.what());
    is_server_unreachable_ = error.status() == kube::kNoResponse;
  }
}

void Withdrawer::DeleteObjectsOfNodes(const std::string& kind, const std::string& collection_path) {
  const std::string& node = request_.node_name;
  if (node.empty()) return DeleteAll(kind, {collection_path}, AnyObject);
  Delete(kind + ' ' + node, kube::ObjectPath(collection_path, node));
}

void Withdrawer::DeleteObjectsOfAggregator() {
  DeleteAll("QuotaUsage", {kQuotaUsagesPath}, AnyObject);
  DeleteAll("ClusterQuotaUsage", {kClusterQuotaUsagesPath}, AnyObject);
  DeleteAll("NodeBudget", {kNodeBudgetsPath}, AnyObject);
  DeleteAll("BudgetRenewal", {kBudgetRenewalsPath}, AnyObject);
  DeleteAll("ResourceQuota", {"/api/v1/resourcequotas", kube::FieldEquals("metadata.name", kInheritedQuotaName)},
            IsManagedByUs);
  Delete("the Lease", kube::ObjectPath(kube::LeasesIn(request_.own_namespace), request_.lease_name));
}

void Withdrawer::Delete(const std::string& what, const std::string& path) {
  Try([&] {
    if (api_.DeleteIfThere(path)) request_.on_done("deleted " + what);
  });
}

void Withdrawer::DeleteAll(const std::string& kind, const kube::Collection& collection, bool (*is_ours)(JsonView)) {
  const std::size_t last = collection.path.rfind('/');
  std::map<std::string, std::string> paths;
  const auto add = [&](JsonView object) {
    const std::string ns = object["metadata"]["namespace"].Text();
    const std::string name = object["metadata"]["name"].Text();
    std::string path = kube::ObjectPath(collection.path, name);
    if (!ns.empty()) path.insert(last, "/namespaces/" + kube::UrlEncode(ns));
    if (is_ours(object)) paths[kind + ' ' + (ns.empty() ? name : ns + '/' + name)] = path;
  };
  Try([&] { api_.List(collection, "", {[&paths] { paths.clear(); }, add}); });
  for (const auto& [what, path] : paths) Delete(what, path);
}

}  // namespace nodeledger
