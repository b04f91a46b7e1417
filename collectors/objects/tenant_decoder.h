#pragma once

// Cozystack's objects, and the Namespaces that its tenants own. Each function throws FieldError.

#include "accounting/quota/objects.h"
#include "support/json.h"

namespace nodeledger {

Namespace DecodeNamespace(JsonView object);
Tenant DecodeTenant(JsonView object);

// A Tenant is stored as a HelmRelease. Empty for any other release.
std::optional<Tenant> DecodeTenantRelease(JsonView object);

GpuClass DecodeGpuClass(JsonView object);

}  // namespace nodeledger
