#include "quotas/elastic/elastic_quotas.h"

#include "quotas/systems.h"

namespace nodeledger {

std::optional<Quantity> ElasticQuotas::OwnCharge(std::size_t /*quota*/, const Tally& tally,
                                                 std::string_view key) const {
  return tally.Requested(key);
}

Quota& ElasticQuotas::Add(const ElasticQuota& object, const KindSpec& kind, bool lends) {
  objects_.push_back(&object);
  Quota& quota = AddQuota("ElasticQuota", object.ns, object.name);
  quota.owner = {kind.ApiVersion(), quota.kind, quota.name, object.uid};
  quota.capacity = object.max;
  quota.enforces_cpu = object.opt_in.cpu;
  quota.cpu_guarantee = object.min.OrZero(kCpu);
  for (const auto& [key, amount] : object.min) {
    quota.guarantee[key] = lends ? Quantity().In(amount.format()) : amount;
  }
  return quota;
}

void ElasticQuotas::CheckSpec(std::size_t quota, Findings& findings) const {
  const OptIn& opt_in = object(quota).opt_in;
  CheckOptIn(quotas()[quota].id, opt_in, opt_in.inherited ? kInheritedIsForTenants : nullptr, findings);
  KeyFinding finding(Severity::kError, "min-exceeds-max", quotas()[quota].id);
  for (const auto& [key, min] : object(quota).min) {
    const std::optional<Quantity> max = object(quota).max.Find(key);
    if (max && min > *max) finding.Add(key, "min " + min.ToString() + " is above max " + max->ToString());
  }
  finding.AppendTo(findings);
}

void ElasticQuotas::CheckPublishedUse(std::size_t quota, const ResourceList& counted, Findings& findings) const {
  const std::optional<ResourceList>& published = object(quota).published_used;
  if (!published) return;
  ResourceList keys = object(quota).max;
  keys.RaiseTo(*published);
  KeyFinding drift(Severity::kWarning, "used-drift", quotas()[quota].id);
  for (const auto& [key, ignored] : keys) drift.AddIfDrifted(key, published->OrZero(key), counted.OrZero(key));
  drift.AppendTo(findings);
}

}  // namespace nodeledger
