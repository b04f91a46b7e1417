#include "quotas/resource_quota/system.h"

#include <algorithm>
#include <unordered_map>

#include "quotas/resource_quota/keys.h"

namespace nodeledger::resource_quota {
namespace {

const char* WhyOptInIsMisplaced(const ResourceQuota& quota) {
  constexpr std::array<const char*, 3> kCpuKeys = {"cpu", "requests.cpu", "limits.cpu"};
  if (quota.opt_in.inherited) return kInheritedIsForTenants;
  const auto is_bounded = [&quota](const char* key) { return quota.hard.Find(key).has_value(); };
  return std::ranges::any_of(kCpuKeys, is_bounded) ? nullptr
                                                   : "this quota has no CPU key, so there is no ceiling to enforce";
}

// ResourceQuotas have no hierarchy. Each is charged in full for every pod in its namespace that matches its scopes.
class ResourceQuotas : public QuotaSystem {
 public:
  explicit ResourceQuotas(const QuotaInputs& inputs) : inputs_(inputs) {
    for (const ResourceQuota* object : StandaloneResourceQuotas(inputs)) {
      by_namespace_[object->ns].push_back(objects_.size());
      objects_.push_back(object);
      Quota& quota = AddQuota("ResourceQuota", object->ns, object->name);
      quota.owner = {"v1", quota.kind, quota.name, object->uid};
      quota.capacity = object->hard;
      quota.enforces_cpu = object->opt_in.cpu;
    }
  }

  void Bind(const PodCharge& pod, std::vector<std::size_t>& bound) const override {
    const auto candidates = by_namespace_.find(*pod.ns);
    if (candidates == by_namespace_.end()) return;
    for (const std::size_t quota : candidates->second) {
      if (IsInScope(*objects_[quota], pod)) bound.push_back(quota);
    }
  }

  std::optional<Quantity> OwnCharge(std::size_t quota, const Tally& tally, std::string_view key) const override {
    const ResourceQuota& object = *objects_[quota];
    return ChargeIn(object, tally, key, object.published_used.Find(key));
  }

  std::optional<Quantity> OwnUse(std::size_t quota, const Tally& tally, std::string_view key) const override {
    const ResourceQuota& object = *objects_[quota];
    const KeyMeaning meaning = MeaningOf(key);
    if (meaning.counts == KeyMeaning::Counts::kClaimedDevices && object.scopes.empty())
      return inputs_.ClaimedIn(object.ns, key, object.published_used.Find(key));
    const std::optional<Quantity> counted = CountAsPublished(tally, meaning, object.published_used.Find(key));
    return counted ? counted : OwnCharge(quota, tally, key);
  }

  bool Enforces(std::string_view key) const override { return !MeaningOf(key).inert; }
  bool RequiresContainersToSetKeys() const override { return true; }

  Findings Review(const std::vector<Tally>& tallies) const override {
    Findings findings;
    for (std::size_t i = 0; i < objects_.size(); ++i) {
      KeyFinding unknown(Severity::kError, "invalid-object", quotas()[i].id);
      for (const auto& [key, amount] : objects_[i]->hard) {
        // The decoder lets such a key pass in a quota that another system might have folded in.
        if (!IsValidKey(key)) unknown.Add(key, "the API server knows no such key");
      }
      unknown.AppendTo(findings);
      CheckInertKeys(*objects_[i], quotas()[i].id, findings);
      CheckOptIn(quotas()[i].id, objects_[i]->opt_in, WhyOptInIsMisplaced(*objects_[i]), findings);
      CheckDrift(objects_[i]->published_used, quotas()[i].id, tallies[i], findings);
    }
    return findings;
  }

 private:
  const QuotaInputs& inputs_;
  std::vector<const ResourceQuota*> objects_;
  std::unordered_map<std::string_view, std::vector<std::size_t>> by_namespace_;
};

}  // namespace

const std::array<KindSpec, 1> kKinds = {{
    {.versions = "v1",
     .kind = "ResourceQuota",
     .resource = "resourcequotas",
     .presence = KindSpec::Presence::kRequired,
     .decode = [](JsonView object, Decoding& /*decoding*/) { return StoreForQuotas(DecodeResourceQuota(object)); },
     .captured = "metadata{labels{app.kubernetes.io/managed-by}} spec{hard scopes scopeSelector} status{used}",
     .quota_name = SameName,
     .layout = "spec!{hard# scopes scopeSelector!{matchExpressions!{scopeName operator values}}}"},
}};

QuotaSystemSpec Spec() { return {.kinds = kKinds, .make_system = MakeQuotaSystem<ResourceQuotas>}; }

}  // namespace nodeledger::resource_quota
