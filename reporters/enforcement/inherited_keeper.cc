#include "reporters/enforcement/inherited_keeper.h"

#include "kube/api_error.h"
#include "kube/http.h"
#include "quotas/resource_quota/object.h"
#include "support/json_output.h"

namespace nodeledger {
namespace {

using Json = JsonOutput;

std::string ResourceQuotasIn(const std::string& ns) {
  return "/api/v1/namespaces/" + kube::UrlEncode(ns) + "/resourcequotas";
}
std::string PathOf(const std::string& ns) { return ResourceQuotasIn(ns) + '/' + kInheritedQuotaName; }

void Write(kube::Writer& api, const InheritedQuota& wanted, const ResourceQuota* stored) {
  Json spec = Json::Object().Set("hard", ObjectOf(wanted.hard));
  if (stored == nullptr) {
    Json metadata = Json::Object()
                        .Set("name", kInheritedQuotaName)
                        .Set("labels", Json::Object().Set(kManagedByLabel, "nodeledger"));
    api.Create(ResourceQuotasIn(wanted.ns),
               Json::Object().Set("metadata", std::move(metadata)).Set("spec", std::move(spec)).Compact());
    return;
  }
  Json patch = Json::Array();
  patch.Append(Json::Object().Set("op", "test").Set("path", "/metadata/uid").Set("value", stored->uid));
  patch.Append(Json::Object().Set("op", "add").Set("path", "/spec").Set("value", std::move(spec)));
  api.JsonPatch(PathOf(wanted.ns), patch.Compact());
}

}  // namespace

void KeepInherited(kube::Writer& api, const QuotaInputs& stored, const std::vector<InheritedQuota>& wanted,
                   const std::function<bool()>& has_time, WriteStatus& status) {
  status.health = {};
  bool server_is_well = true;
  const auto attempt = [&](const auto& write) {
    if (!server_is_well || !has_time()) return;
    try {
      write();
      status.NoteWrite();
    } catch (const kube::ApiError& error) {
      if (error.status() != kube::kConflict) status.NoteFailure(error);  // 409: the watch lags behind our last write
      server_is_well = !error.IsTransient();
    }
  };

  std::map<std::string_view, const ResourceQuota*> unclaimed;
  for (const ResourceQuota* quota : stored.objects.Unsorted<ResourceQuota>()) {
    if (quota->name == kInheritedQuotaName) unclaimed[quota->ns] = quota;
  }
  for (const InheritedQuota& quota : wanted) {
    const auto found = unclaimed.extract(quota.ns);
    const ResourceQuota* existing = found ? found.mapped() : nullptr;
    if (existing != nullptr && !existing->is_ours) {
      status.health =
          Failure{"ResourceQuota " + quota.ns + '/' + kInheritedQuotaName + " lacks our label, so it is left alone"};
    } else if (existing == nullptr || existing->hard != quota.hard) {
      attempt([&] { Write(api, quota, existing); });
    }
  }
  for (const auto& entry : unclaimed) {
    const ResourceQuota& quota = *entry.second;
    if (quota.is_ours) attempt([&] { api.Delete(PathOf(quota.ns), quota.uid); });
  }
}

}  // namespace nodeledger
