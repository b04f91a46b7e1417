#pragma once

#include <array>
#include <map>
#include <string>

#include "accounting/pods/pod.h"
#include "accounting/quota/opt_in.h"
#include "kinds/kind_spec.h"

namespace nodeledger {

inline constexpr std::string_view kTenantPrefix = "tenant-";
inline constexpr std::string_view kRootTenant = "tenant-root";

// A Tenant lives in its parent's namespace.
struct Tenant {
  std::string ns;
  std::string name;
  ResourceList budget;  // as declared: cpu, not limits.cpu
  OptIn opt_in;         // has no effect, because a tenant opts in on its Namespace

  bool operator==(const Tenant&) const = default;
};

struct GpuClass {
  std::string name;
  std::string resource;  // the resource name of the class's device plugin; may be empty

  bool operator==(const GpuClass&) const = default;
};

// The device resource of each GPU class; empty for a class that has none.
using ClassResources = std::map<std::string, std::string>;

// The namespace that the Tenant of this name owns.
std::string OwnedNamespace(const PodName& tenant);

namespace cozystack {

// Tenant, the HelmRelease that stores one, and GPUClass.
extern const std::array<KindSpec, 3> kKinds;

}  // namespace cozystack
}  // namespace nodeledger
