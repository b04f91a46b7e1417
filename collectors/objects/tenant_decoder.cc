#include "collectors/objects/tenant_decoder.h"

#include <algorithm>

#include "collectors/objects/fields.h"

namespace nodeledger {
namespace {

Tenant ReadTenant(JsonView object, std::string name, JsonView spec) {
  std::string ns = ReadName(object).ns;
  if (!ns.starts_with("tenant-"))
    object["metadata"].Fail("a Tenant lives in its parent's namespace, and \"" + ns + "\" is no tenant's");
  if (name.find('-') != std::string::npos)
    object["metadata"]["name"].Fail("a tenant's name cannot contain a dash: \"" + name + '"');
  return {std::move(ns), std::move(name), ReadCoreAmounts(spec["resourceQuotas"]), ReadOptIn(object)};
}

}  // namespace

Namespace DecodeNamespace(JsonView object) {
  const JsonView metadata = object["metadata"];
  const auto is_cozystacks = [](const auto& label) { return label.first.starts_with("tenant.cozystack.io/"); };
  return {.name = ReadName(object).name,
          .uid = metadata["uid"].Text(),
          .has_tenant_label = std::ranges::any_of(metadata["labels"].Members(), is_cozystacks),
          .is_terminating = static_cast<bool>(metadata["deletionTimestamp"]),
          .opt_in = ReadOptIn(object)};
}

Tenant DecodeTenant(JsonView object) { return ReadTenant(object, ReadName(object).name, object["spec"]); }

std::optional<Tenant> DecodeTenantRelease(JsonView object) {
  if (object["metadata"]["labels"]["apps.cozystack.io/application.kind"].Text() != "Tenant") return std::nullopt;
  const std::string release = ReadName(object).name;
  return ReadTenant(object, release.substr(release.find('-') + 1), object["spec"]["values"]);
}

GpuClass DecodeGpuClass(JsonView object) {
  return {ReadName(object).name, object["spec"]["source"]["devicePlugin"]["resourceName"].Text()};
}

}  // namespace nodeledger
