#include "accounting/quota/opt_in_findings.h"

#include <algorithm>
#include <array>

namespace nodeledger {
namespace {

constexpr const char* kOnlyForTenants = "inherited works only on the Namespace of a Cozystack tenant";
constexpr const char* kBelongsOnNamespace = "a tenant opts in on its Namespace, not here";
constexpr const char* kNotATenant = "this Namespace is no Cozystack tenant's; annotate a quota in it instead";
constexpr const char* kNoCpuCeiling = "this quota has no CPU key, so there is no ceiling to enforce";

// `misplaced` says why a well-formed annotation has no effect on this object; null if it has.
void CheckOptIn(const std::string& subject, const OptIn& opt_in, const char* misplaced, Findings& findings) {
  const auto report = [&](const std::string& problem) {
    findings.push_back({Severity::kWarning, "invalid-opt-in", subject, std::string(kOptInKey) + ": " + problem});
  };
  if (opt_in.is_label) report("it is a label here, and only an annotation counts");
  if (opt_in.has_unknown_word) report("it takes cpu, inherited or cpu,inherited, and any other word has no effect");
  if (opt_in.IsAskedFor() && misplaced != nullptr) report(misplaced);
}

const char* WhyMisplaced(const ResourceQuota& quota) {
  constexpr std::array<const char*, 3> kCpuKeys = {"cpu", "requests.cpu", "limits.cpu"};
  if (IsPartOfTenant(quota)) return kBelongsOnNamespace;
  if (quota.opt_in.inherited) return kOnlyForTenants;
  const auto is_bounded = [&quota](const char* key) { return quota.hard.Find(key).has_value(); };
  return std::ranges::any_of(kCpuKeys, is_bounded) ? nullptr : kNoCpuCeiling;
}

}  // namespace

Findings CheckOptIns(const QuotaInputs& inputs, const QuotaLedger& ledger) {
  Findings findings;
  const auto check = [&findings](const char* kind, const auto& object, const char* misplaced) {
    if (object.opt_in != OptIn())
      CheckOptIn(kind + ('/' + object.ns) + '/' + object.name, object.opt_in, misplaced, findings);
  };
  for (const ResourceQuota& quota : inputs.resource_quotas) check("ResourceQuota", quota, WhyMisplaced(quota));
  for (const auto* quotas : {&inputs.koordinator_quotas, &inputs.plugin_quotas}) {
    for (const ElasticQuota& quota : *quotas)
      check("ElasticQuota", quota, quota.opt_in.inherited ? kOnlyForTenants : nullptr);
  }
  for (const Tenant& tenant : inputs.tenants) check("Tenant", tenant, kBelongsOnNamespace);
  for (const auto& [name, space] : inputs.namespaces) {
    if (space.opt_in == OptIn()) continue;
    const bool is_tenants = ledger.IndexOf("Tenant/" + name + '/' + name).has_value();
    CheckOptIn("Namespace/" + name, space.opt_in, is_tenants ? nullptr : kNotATenant, findings);
  }
  return findings;
}

}  // namespace nodeledger
