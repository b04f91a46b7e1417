#include "quotas/cozystack/system.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "kinds/field_selection.h"
#include "quotas/cozystack/class_keys.h"
#include "quotas/cozystack/inherited_bounds.h"
#include "quotas/cozystack/objects.h"
#include "quotas/cozystack/tenant_budget.h"
#include "quotas/resource_quota/keys.h"
#include "quotas/resource_quota/object.h"
#include "quotas/tree_checks.h"

namespace nodeledger::cozystack {
namespace {

// Cozystack puts labels that match this pattern on each tenant's Namespace.
constexpr std::string_view kNamespaceLabels = "tenant.cozystack.io/*";
constexpr std::string_view kBudgetQuota = "tenant-quota";
constexpr std::string_view kAllocatedQuota = "tenant-quota-allocated";

// Empty for the root.
std::string_view ParentNamespace(std::string_view ns) {
  if (ns == kRootTenant) return "";
  const std::size_t dash = ns.rfind('-');
  return dash < kTenantPrefix.size() ? kRootTenant : ns.substr(0, dash);
}

struct TenantParts {
  const Tenant* object = nullptr;
  const Namespace* space = nullptr;
  const ResourceQuota* rendered = nullptr;
  ResourceList published;  // per key, the highest status.used among the namespace's unscoped ResourceQuotas
};

bool HasTenantLabel(const Namespace& space) {
  return std::ranges::any_of(space.labels,
                             [](const auto& label) { return MatchesName(kNamespaceLabels, label.first); });
}

// True for the ResourceQuotas that Cozystack renders, and for nodeledger-inherited. They are part of their tenant's
// ledger entry.
bool IsPartOfTenant(const ResourceQuota& quota) {
  return quota.ns.starts_with(kTenantPrefix) &&
         (quota.name == kBudgetQuota || quota.name == kAllocatedQuota || quota.is_ours);
}

// True if some object shows that the cluster has Cozystack. Anyone can name a quota tenant-quota, so that is no sign.
bool IsInstalled(const QuotaInputs& inputs) {
  const auto is_its_namespace = [](const auto& space) {
    return space.first == kRootTenant || HasTenantLabel(space.second);
  };
  const auto is_its_quota = [](const ResourceQuota* quota) {
    return quota->ns == kRootTenant || (IsPartOfTenant(*quota) && quota->name != kBudgetQuota);
  };
  return !inputs.objects.Unsorted<Tenant>().empty() || !inputs.objects.Unsorted<GpuClass>().empty() ||
         std::ranges::any_of(inputs.namespaces, is_its_namespace) ||
         std::ranges::any_of(inputs.objects.Unsorted<ResourceQuota>(), is_its_quota);
}

std::set<const ResourceQuota*> Folded(const QuotaInputs& inputs) {
  std::set<const ResourceQuota*> folded;
  if (!IsInstalled(inputs)) return folded;
  for (const ResourceQuota* quota : inputs.objects.Unsorted<ResourceQuota>()) {
    if (IsPartOfTenant(*quota)) folded.insert(quota);
  }
  return folded;
}

// Returns the tenants, keyed by the namespace that each owns.
std::map<std::string, TenantParts> FindTenants(const QuotaInputs& inputs) {
  std::map<std::string, TenantParts> members;
  if (!IsInstalled(inputs)) return members;
  for (const Tenant* tenant : inputs.objects.Sorted<Tenant>()) {
    if (tenant->ns.starts_with(kTenantPrefix)) members[OwnedNamespace({tenant->ns, tenant->name})].object = tenant;
  }
  const std::vector<const ResourceQuota*> quotas = inputs.objects.Unsorted<ResourceQuota>();
  for (const ResourceQuota* quota : quotas) {
    if (!IsPartOfTenant(*quota)) continue;
    TenantParts& member = members[quota->ns];
    if (quota->name == kBudgetQuota) member.rendered = quota;
  }
  for (const auto& [name, space] : inputs.namespaces) {
    if (name.starts_with(kTenantPrefix)) members[name].space = &space;
  }
  for (const ResourceQuota* quota : quotas) {
    const auto member = members.find(quota->ns);
    if (member != members.end() && quota->scopes.empty()) member->second.published.RaiseTo(quota->published_used);
  }
  return members;
}

// Cozystack's tenants: a tree of namespaces, in which a child's whole budget is carved out of its parent's.
class Tenants : public QuotaSystem {
 public:
  explicit Tenants(const QuotaInputs& inputs) : inputs_(inputs) {
    for (const GpuClass* gpus : inputs.objects.Unsorted<GpuClass>()) declared_classes_[gpus->name] = gpus->resource;
    class_resources_ = declared_classes_;
    const std::map<std::string, TenantParts> members = FindTenants(inputs);
    std::vector<const ResourceList*> rendered;
    for (const auto& [ns, member] : members) {
      if (member.rendered != nullptr) rendered.push_back(&member.rendered->hard);
    }
    for (const auto& [ns, member] : members) {
      by_namespace_.emplace(ns, members_.size());
      members_.push_back(member);
      Quota& quota = AddQuota("Tenant", ns, ns);

      quota.capacity = BudgetOf(member, rendered);
      quota.guarantee = quota.capacity;
      quota.cpu_guarantee = quota.capacity.OrZero("limits.cpu");
      if (member.space == nullptr) continue;
      quota.owner = {"v1", "Namespace", ns, member.space->uid};
      quota.enforces_cpu = member.space->opt_in.cpu;
      quota.enforces_inherited = member.space->opt_in.inherited;
    }
    for (std::size_t i = 0; i < members_.size(); ++i) LinkToParent(i);
  }

  void Bind(const PodCharge& pod, std::vector<std::size_t>& bound) const override {
    if (const auto quota = by_namespace_.find(*pod.ns); quota != by_namespace_.end()) bound.push_back(quota->second);
  }

  std::optional<Quantity> OwnCharge(std::size_t quota, const Tally& tally, std::string_view key) const override {
    if (IsClassKey(key)) return CountClassDevices(tally, ClassOfKey(key));
    return ChargeWithClaims(tally, key, members_[quota].published.Find(key));
  }

  std::optional<Quantity> OwnUse(std::size_t quota, const Tally& tally, std::string_view key) const override {
    const KeyMeaning meaning = MeaningOf(key);
    const std::optional<Quantity> published = members_[quota].published.Find(key);
    if (meaning.counts == KeyMeaning::Counts::kClaimedDevices)
      return inputs_.ClaimedIn(quotas()[quota].ns, key, published);
    const std::optional<Quantity> counted = CountAsPublished(tally, meaning, published);
    return counted ? counted : OwnCharge(quota, tally, key);
  }

  bool RequiresContainersToSetKeys() const override { return true; }

  std::string_view UmbrellaOf(std::string_view key) const override {
    return ClassOfKey(key).empty() ? std::string_view() : kAllClassesKey;
  }

  ResourceList InheritedBounds(std::size_t quota, const QuotaEntry& entry, const Tally& tally) const override {
    return InheritedBoundsOf(
        entry, [&](const std::string& key) { return OwnUse(quota, tally, key); }, declared_classes_);
  }

  Findings Review(const std::vector<Tally>& tallies) const override {
    Findings findings = structural_;
    CheckOptIns(findings);
    std::vector<KeySums> children(members_.size());
    const std::vector<std::size_t> order = TopDownOrder(quotas());
    std::for_each(order.rbegin(), order.rend(), [&](std::size_t i) {
      const Quota& quota = quotas()[i];
      KeyFinding finding(Severity::kError, "children-exceed-parent", quota.id);
      for (const auto& [key, budget] : quota.capacity) {
        if (children[i].contains(key)) finding.AddIfShort(key, "budgets", children[i].at(key), budget);
      }
      finding.AppendTo(findings);
      if (members_[i].rendered != nullptr)
        CheckDrift(members_[i].rendered->published_used, quota.id, tallies[i], findings);
      if (!quota.parent) return;
      for (const auto& [key, claim] : ClaimsOf(quota, std::move(children[i])))
        AddToSum(children[*quota.parent], key, claim);
    });
    return findings;
  }

 private:
  void CheckOptIns(Findings& findings) const {
    constexpr const char* kBelongsOnNamespace = "a tenant opts in on its Namespace, not here";
    constexpr const char* kNotATenant =
        "this Namespace does not belong to a Cozystack tenant; annotate a quota in it instead";
    for (const ResourceQuota* quota : inputs_.objects.Unsorted<ResourceQuota>()) {
      if (IsPartOfTenant(*quota) && !members_.empty())
        CheckOptIn(SubjectOf("ResourceQuota", quota->ns, quota->name), quota->opt_in, kBelongsOnNamespace, findings);
    }
    for (const Tenant* tenant : inputs_.objects.Unsorted<Tenant>())
      CheckOptIn(SubjectOf("Tenant", tenant->ns, tenant->name), tenant->opt_in, kBelongsOnNamespace, findings);
    for (const auto& [name, space] : inputs_.namespaces) {
      if (space.opt_in == OptIn()) continue;
      CheckOptIn("Namespace/" + name, space.opt_in, by_namespace_.contains(name) ? nullptr : kNotATenant, findings);
    }
  }

  // What a tenant takes from its parent: its budget, and for keys that its budget omits, what its children take.
  static KeySums ClaimsOf(const Quota& quota, KeySums claims) {
    KeySums classes;
    for (const auto& [key, budget] : quota.capacity) {
      claims[key] = budget;
      if (!ClassOfKey(key).empty()) AddToSum(classes, std::string(kAllClassesKey), budget);
    }
    for (const auto& [key, sum] : classes) {
      if (!quota.capacity.Find(key)) claims[key] = claims.contains(key) && sum ? std::max(claims[key], sum) : sum;
    }
    return claims;
  }

  ResourceList BudgetOf(const TenantParts& member, const std::vector<const ResourceList*>& rendered) {
    if (member.object == nullptr) return member.rendered == nullptr ? ResourceList() : member.rendered->hard;
    ResourceList budget =
        member.rendered == nullptr ? RenderBudget(member.object->budget, rendered) : member.rendered->hard;
    for (const auto& [key, amount] : member.object->budget) {
      if (IsClassKey(key)) budget[key] = amount;
      if (!ClassOfKey(key).empty()) class_resources_.emplace(ClassOfKey(key), "");
    }
    return budget;
  }

  // A tenant whose parent is missing is linked to its nearest existing ancestor. A missing root tenant is not reported,
  // because manifest files often leave it out.
  void LinkToParent(std::size_t quota) {
    const std::string_view parent = ParentNamespace(quotas()[quota].ns);
    std::string_view ancestor = parent;
    while (!ancestor.empty() && !by_namespace_.contains(std::string(ancestor))) ancestor = ParentNamespace(ancestor);
    if (!ancestor.empty()) SetParent(quota, by_namespace_.at(std::string(ancestor)));
    if (ancestor == parent || parent == kRootTenant) return;
    structural_.push_back({Severity::kError, "missing-parent", quotas()[quota].id,
                           "its parent " + std::string(parent) + " does not exist"});
  }

  // Counts the requested devices of the class `wanted`, or of all classes if `wanted` is empty. Unknown if a class has
  // no device resource, or if `wanted` shares its resource with another class.
  [[nodiscard]] std::optional<Quantity> CountClassDevices(const Tally& tally, std::string_view wanted) const {
    std::set<std::string_view> resources;
    for (const auto& [name, resource] : class_resources_) {
      if (wanted.empty() || name == wanted) resources.insert(resource);
    }
    const auto shares_it = [&](const auto& other) { return other.first != wanted && resources.contains(other.second); };
    if (resources.empty() || resources.contains("") ||
        (!wanted.empty() && std::ranges::any_of(class_resources_, shares_it))) {
      return std::nullopt;
    }
    std::optional<Quantity> devices = Quantity();
    for (const std::string_view resource : resources) devices = Sum(devices, tally.Requested(resource));
    return devices;
  }

  const QuotaInputs& inputs_;
  ClassResources declared_classes_;  // from GPUClass objects
  ClassResources class_resources_;   // declared_classes_, plus the classes that only budgets name
  std::vector<TenantParts> members_;
  std::unordered_map<std::string, std::size_t> by_namespace_;
  Findings structural_;
};

}  // namespace

QuotaSystemSpec Spec() {
  return {.kinds = kKinds,
          .make_system = MakeQuotaSystem<Tenants>,
          .namespace_labels = kNamespaceLabels,
          .folded = Folded,
          .has_own_keys = IsPartOfTenant};
}

}  // namespace nodeledger::cozystack
