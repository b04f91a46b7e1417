#pragma once

#include <string>
#include <vector>

#include "accounting/quota/system.h"
#include "support/json.h"

namespace nodeledger {

// The aggregator writes a tenant's inherited bounds to a ResourceQuota with this name, and sets this label on it to
// "nodeledger".
inline constexpr const char* kInheritedQuotaName = "nodeledger-inherited";
inline constexpr const char* kManagedByLabel = "app.kubernetes.io/managed-by";

struct ScopeRequirement {
  enum class Scope : std::uint8_t {
    kTerminating,
    kNotTerminating,
    kBestEffort,
    kNotBestEffort,
    kCrossNamespacePodAffinity,
    kPriorityClass,
    kVolumeAttributesClass,
  };
  enum class Operator : std::uint8_t { kExists, kDoesNotExist, kIn, kNotIn };

  Scope scope;
  Operator op = Operator::kExists;
  std::vector<std::string> values;

  bool operator==(const ScopeRequirement&) const = default;
};

struct ResourceQuota {
  std::string ns;
  std::string name;
  ResourceList hard;
  std::vector<ScopeRequirement> scopes;  // all must hold
  ResourceList published_used;
  std::string uid;
  OptIn opt_in;
  bool is_ours = false;
  std::string version;  // the resourceVersion, only if the quota is ours
  QuotaLabels marks;    // see QuotaSystemSpec::resource_quota_marks

  bool operator==(const ResourceQuota&) const = default;
};

// True if the object's managed-by label names nodeledger.
bool IsManagedByUs(JsonView object);

// Throws FieldError on a quota that the API server would refuse.
ResourceQuota DecodeResourceQuota(JsonView object);

// For an `object` of another kind that has the `spec` of a ResourceQuota somewhere. The result has no name.
ResourceQuota DecodeSharedQuota(JsonView object, JsonView spec);

// True if all the quota's scopes match the pod.
bool IsInScope(const ResourceQuota& quota, const PodCharge& pod);

// ChargeWithClaims, for a quota that may have scopes.
std::optional<Quantity> ChargeIn(const ResourceQuota& quota, const Tally& tally, std::string_view key,
                                 const std::optional<Quantity>& published);

void CheckInertKeys(const ResourceQuota& quota, const std::string& subject, Findings& findings);

// Compares a `status.used` with the pods, by the quota controller's formula.
void CheckDrift(const ResourceList& published_used, const std::string& subject, const Tally& tally, Findings& findings);

}  // namespace nodeledger
