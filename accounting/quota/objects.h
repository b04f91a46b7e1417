#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "accounting/pod.h"
#include "accounting/quota/packed_resources.h"
#include "accounting/result.h"

// The API objects of the three quota systems, reduced to the fields that count. Amounts are never negative.

namespace nodeledger {

inline constexpr const char* kOptInKey = "nodeledger.io/enforce";

// What the annotation of that name lists.
struct OptIn {
  bool cpu = false;
  bool inherited = false;
  bool has_unknown_word = false;
  bool is_label = false;  // the key is among the labels, where it means nothing

  [[nodiscard]] bool IsAskedFor() const { return cpu || inherited; }
  bool operator==(const OptIn&) const = default;
};

// The ResourceQuota in which the aggregator keeps a tenant's inherited bounds has this name, and this label set to
// nodeledger.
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

  bool operator==(const ResourceQuota&) const = default;
};

struct ElasticQuota {
  std::string ns;
  std::string name;
  ResourceList min;
  ResourceList max;
  std::optional<ResourceList> published_used;
  std::string uid;
  OptIn opt_in;

  // The rest is Koordinator's alone.
  std::string parent;  // by name; empty for the root
  bool lends = true;
  bool skips_min_check = false;
  ResourceList weight;                  // empty means `max`
  std::vector<std::string> namespaces;  // whose pods it takes
  std::string tree;
  std::optional<ResourceList> tree_total;  // on the root of a tree of its own
  bool tree_ignores_default = false;
  ResourceList published_runtime;

  bool operator==(const ElasticQuota&) const = default;
};

// A Cozystack Tenant, which lives in its parent's namespace.
struct Tenant {
  std::string ns;
  std::string name;
  ResourceList budget;  // as declared: cpu, not limits.cpu
  OptIn opt_in;         // without effect: its Namespace carries the opt-in

  bool operator==(const Tenant&) const = default;
};

struct Namespace {
  std::string name;
  std::string uid;
  bool has_tenant_label = false;
  bool is_terminating = false;
  OptIn opt_in;

  bool operator==(const Namespace&) const = default;
};

struct GpuClass {
  std::string name;
  std::string resource;  // of its device plugin; may be empty

  bool operator==(const GpuClass&) const = default;
};

// What quotas need of a pod. There is one for each pod of the cluster, so it is kept small.
struct PodCharge {
  // What most pods have none of.
  struct Rare {
    std::string priority_class;
    std::string quota_label;
    ResourceList overhead;
    std::optional<ResourceList> spec_requests;   // without a resize; only if that differs from `requests`
    std::optional<ResourceList> plain_requests;  // as scheduler-plugins adds them up; likewise

    bool operator==(const Rare&) const = default;
  };

  PodName name;
  PackedResources requests;  // effective
  PackedResources limits;
  std::shared_ptr<const Rare> rare_if_any;
  std::optional<WallTime> charged_until;
  Phase phase = Phase::kPending;
  Qos qos = Qos::kBestEffort;
  bool is_bound = false;
  bool has_deadline = false;
  bool has_cross_namespace_affinity = false;

  [[nodiscard]] const Rare& rare() const;
  [[nodiscard]] bool IsCharged(WallTime now) const {
    return !HasEnded(phase) && (!charged_until || now <= *charged_until);
  }
};

// Shared, so that a snapshot of a cache copies none.
using PodCharges = std::vector<std::shared_ptr<const PodCharge>>;

PodCharge ChargeOf(const Pod& pod);

struct QuotaInputs {
  std::vector<ResourceQuota> resource_quotas;
  std::vector<ElasticQuota> koordinator_quotas;  // scheduling.sigs.k8s.io
  std::vector<ElasticQuota> plugin_quotas;       // scheduling.x-k8s.io
  std::vector<Tenant> tenants;
  std::map<std::string, Namespace> namespaces;
  std::map<std::string, std::string> class_resources;  // GPU class to device resource; empty where it has none
  std::optional<ResourceList> cluster_allocatable;     // of all Nodes together
  std::optional<PodCharges> pods;                      // of the whole cluster
  std::string error;                                   // about lists that failed; the rest is still here
};

// The namespace exists, and is not being deleted.
bool CanHoldObjects(const std::string& ns, const QuotaInputs& inputs);

}  // namespace nodeledger
