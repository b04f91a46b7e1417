#include "quotas/cozystack/objects.h"

#include "kinds/fields.h"

namespace nodeledger {

std::string OwnedNamespace(const PodName& tenant) {
  return (tenant.ns == kRootTenant ? std::string(kTenantPrefix) : tenant.ns + '-') + tenant.name;
}

namespace cozystack {
namespace {

std::shared_ptr<StoredObject> StoreTenant(JsonView object, const PodName& name, JsonView spec) {
  if (!name.ns.starts_with(kTenantPrefix))
    object["metadata"].Fail("a Tenant lives in its parent's namespace, and \"" + name.ns + "\" is no tenant's");
  if (name.name.find('-') != std::string::npos)
    object["metadata"]["name"].Fail("a tenant's name cannot contain a dash: \"" + name.name + '"');
  return StoreForQuotas(Tenant{name.ns, name.name, ReadCoreAmounts(spec["resourceQuotas"]), ReadOptIn(object)});
}

std::shared_ptr<StoredObject> DecodeTenant(JsonView object, Decoding& decoding) {
  return StoreTenant(object, decoding.name, object["spec"]);
}

// Cozystack stores a Tenant as a HelmRelease, and that is what a GitOps repository has.
std::shared_ptr<StoredObject> DecodeTenantRelease(JsonView object, Decoding& decoding) {
  if (object["metadata"]["labels"]["apps.cozystack.io/application.kind"].Text() != "Tenant") return nullptr;
  decoding.name.name.erase(0, decoding.name.name.find('-') + 1);
  return StoreTenant(object, decoding.name, object["spec"]["values"]);
}

std::shared_ptr<StoredObject> DecodeGpuClass(JsonView object, Decoding& decoding) {
  return StoreForQuotas(GpuClass{decoding.name.name, object["spec"]["source"]["devicePlugin"]["resourceName"].Text()});
}

PodName QuotaNameOfTenant(const PodName& tenant) { return {OwnedNamespace(tenant), OwnedNamespace(tenant)}; }

}  // namespace

const std::array<KindSpec, 3> kKinds = {{
    {.group = "apps.cozystack.io",
     .versions = "v1alpha1",
     .kind = "Tenant",
     .resource = "tenants",
     .decode = DecodeTenant,
     .captured = "spec{resourceQuotas}",
     .quota_name = QuotaNameOfTenant,
     .replays_changes = false,
     .layout = "spec{resourceQuotas#}"},
    {.group = "helm.toolkit.fluxcd.io",
     .versions = "v2",
     .kind = "HelmRelease",
     .resource = "helmreleases",
     .presence = KindSpec::Presence::kFilesOnly,
     .decode = DecodeTenantRelease,
     .captured = "metadata{labels{apps.cozystack.io/application.kind}} spec{values{resourceQuotas}}",
     .alias_of = &std::get<0>(kKinds)},
    {.group = "gpu.cozystack.io",
     .versions = "v1alpha1",
     .kind = "GPUClass",
     .resource = "gpuclasses",
     .scope = KindSpec::Scope::kCluster,
     .decode = DecodeGpuClass,
     .captured = "spec{source{devicePlugin{resourceName}}}"},
}};

}  // namespace cozystack
}  // namespace nodeledger
