#include "reporters/enforcement/inherited_keeper.h"

#include "kube/api_error.h"
#include "kube/http.h"
#include "quotas/resource_quota/object.h"
#include "reporters/publishing/objects.h"

namespace nodeledger {
namespace {

using Json = JsonOutput;

std::string ResourceQuotasIn(const std::string& ns) {
  return "/api/v1/namespaces/" + kube::UrlEncode(ns) + "/resourcequotas";
}
std::string PathOf(const std::string& ns) { return ResourceQuotasIn(ns) + '/' + kInheritedQuotaName; }

// An empty `version` creates the ResourceQuota.
void WriteInherited(kube::Writer& api, const InheritedQuota& wanted, const std::string& version) {
  Json spec = Json::Object().Set("hard", ObjectOf(wanted.hard));
  if (version.empty()) {
    Json metadata = Json::Object()
                        .Set("name", kInheritedQuotaName)
                        .Set("labels", Json::Object().Set(kManagedByLabel, "nodeledger"));
    api.Create(ResourceQuotasIn(wanted.ns),
               Json::Object().Set("metadata", std::move(metadata)).Set("spec", std::move(spec)).Compact());
    return;
  }
  Json patch = PatchFrom(version);
  SetInPatch(patch, "/spec", std::move(spec));
  api.JsonPatch(PathOf(wanted.ns), patch.Compact());
}

}  // namespace

Status KeepInherited(WriteQueue& queue, const QuotaInputs& stored, const std::vector<InheritedQuota>& wanted,
                     WriteStatus& status) {
  const auto offer = [&](const std::string& ns, const std::function<void(kube::Api&)>& write) {
    queue.Offer({Lane::kInherited, PathOf(ns), &status}, [write] {
      const auto send = [write](kube::Api& api) {
        write(api);
        return Write::Then();
      };
      // The watch may lag behind our last write.
      return Write{send, [](const kube::ApiError& error) { return error.status() == kube::kConflict; }};
    });
  };

  Status health;
  std::map<std::string_view, const ResourceQuota*> unclaimed;
  for (const ResourceQuota* quota : stored.objects.Unsorted<ResourceQuota>()) {
    if (quota->name == kInheritedQuotaName) unclaimed[quota->ns] = quota;
  }
  for (const InheritedQuota& quota : wanted) {
    const auto found = unclaimed.extract(quota.ns);
    const ResourceQuota* existing = found ? found.mapped() : nullptr;
    if (existing != nullptr && !existing->is_ours) {
      health =
          Failure{"ResourceQuota " + quota.ns + '/' + kInheritedQuotaName + " lacks our label, so it is left alone"};
    } else if (existing == nullptr || existing->hard != quota.hard) {
      offer(quota.ns, [quota, version = existing == nullptr ? "" : existing->version](kube::Api& api) {
        WriteInherited(api, quota, version);
      });
    }
  }
  for (const auto& entry : unclaimed) {
    const ResourceQuota& quota = *entry.second;
    if (quota.is_ours)
      offer(quota.ns, [path = PathOf(quota.ns), uid = quota.uid](kube::Api& api) { api.Delete(path, uid); });
  }
  return health;
}

}  // namespace nodeledger
