#include "quotas/resource_quota/object.h"

#include <algorithm>
#include <array>
#include <utility>

#include "kinds/fields.h"
#include "quotas/resource_quota/keys.h"
#include "quotas/systems.h"

namespace nodeledger {
namespace {

using Scope = ScopeRequirement::Scope;
using Operator = ScopeRequirement::Operator;

// In the order of the enums.
constexpr std::array<std::string_view, 7> kScopes = {
    "Terminating",   "NotTerminating",       "BestEffort", "NotBestEffort", "CrossNamespacePodAffinity",
    "PriorityClass", "VolumeAttributesClass"};
constexpr std::array<std::string_view, 4> kOperators = {"Exists", "DoesNotExist", "In", "NotIn"};

bool IsQualified(std::string_view key) { return key.find('/') != std::string_view::npos; }

void CheckKeys(JsonView hard, const ResourceList& amounts) {
  for (const auto& [key, amount] : amounts) {
    if (!IsValidKey(key)) hard[key].Fail("the API server knows no such key");
    const bool must_be_whole = IsObjectCount(key) || (IsExtendedResource(key) && !key.starts_with("requests."));
    if (must_be_whole && !amount.IsWhole()) hard[key].Fail('"' + hard[key].Text() + "\" must be a whole number");
  }
}

bool ScopeAllows(Scope scope, std::string_view key) {
  if (IsQualified(key)) return true;
  if (scope == Scope::kVolumeAttributesClass) return key == "persistentvolumeclaims" || key == "requests.storage";
  const std::string_view resource = MeaningOf(key).resource;
  return key == "pods" || (scope != Scope::kBestEffort && (resource == kCpu || resource == kMemory));
}

// The API server rejects opposite scopes within `scopes` or within `scopeSelector`, but not across the two.
void AddScopes(JsonView field, std::vector<ScopeRequirement> scopes, ResourceQuota& quota) {
  const auto has = [&scopes](Scope scope) { return std::ranges::count(scopes, scope, &ScopeRequirement::scope) != 0; };
  if ((has(Scope::kTerminating) && has(Scope::kNotTerminating)) ||
      (has(Scope::kBestEffort) && has(Scope::kNotBestEffort))) {
    field.Fail("opposite scopes can match no pod");
  }
  for (ScopeRequirement& requirement : scopes) {
    for (const auto& [key, amount] : quota.hard) {
      if (ScopeAllows(requirement.scope, key)) continue;
      field.Fail("scope " + std::string(kScopes.at(static_cast<std::size_t>(requirement.scope))) +
                 " cannot be used with " + key);
    }
    quota.scopes.push_back(std::move(requirement));
  }
}

ScopeRequirement ReadExpression(JsonView expression) {
  ScopeRequirement requirement{ReadChoice<Scope>(expression.Require("scopeName"), kScopes),
                               ReadChoice<Operator>(expression.Require("operator"), kOperators),
                               expression["values"].Texts()};
  const bool has_names =
      requirement.scope == Scope::kPriorityClass || requirement.scope == Scope::kVolumeAttributesClass;
  if (!has_names && requirement.op != Operator::kExists) expression["operator"].Fail("must be Exists for this scope");
  const bool needs_values = requirement.op == Operator::kIn || requirement.op == Operator::kNotIn;
  if (needs_values == requirement.values.empty())
    expression.Fail("In and NotIn need values, and the other operators take none");
  return requirement;
}

void ReadScopes(JsonView spec, ResourceQuota& quota) {
  std::vector<ScopeRequirement> scopes;
  for (const JsonView scope : spec["scopes"].Items()) scopes.push_back({ReadChoice<Scope>(scope, kScopes)});
  AddScopes(spec["scopes"], std::exchange(scopes, {}), quota);
  const JsonView expressions = spec["scopeSelector"]["matchExpressions"];
  for (const JsonView expression : expressions.Items()) scopes.push_back(ReadExpression(expression));
  AddScopes(expressions, std::move(scopes), quota);
}

bool MatchesPriorityClass(const ScopeRequirement& requirement, const std::string& name) {
  const bool listed = !name.empty() && std::ranges::count(requirement.values, name) != 0;
  switch (requirement.op) {
    case Operator::kExists:
      return !name.empty();
    case Operator::kDoesNotExist:
      return name.empty();
    case Operator::kIn:
      return listed;
    case Operator::kNotIn:
      break;
  }
  return !listed;
}

bool MatchesScope(const ScopeRequirement& requirement, const PodCharge& pod) {
  switch (requirement.scope) {
    case Scope::kTerminating:
      return pod.has_deadline;
    case Scope::kNotTerminating:
      return !pod.has_deadline;
    case Scope::kBestEffort:
      return pod.qos == Qos::kBestEffort;
    case Scope::kNotBestEffort:
      return pod.qos != Qos::kBestEffort;
    case Scope::kCrossNamespacePodAffinity:
      return pod.has_cross_namespace_affinity;
    case Scope::kPriorityClass:
      return MatchesPriorityClass(requirement, pod.rare().priority_class);
    case Scope::kVolumeAttributesClass:
      break;
  }
  return false;
}

}  // namespace

bool IsManagedByUs(JsonView object) { return object["metadata"]["labels"][kManagedByLabel].Text() == "nodeledger"; }

ResourceQuota DecodeResourceQuota(JsonView object) {
  const JsonView spec = object["spec"];
  PodName name = ReadName(object);
  ResourceQuota quota{.ns = std::move(name.ns),
                      .name = std::move(name.name),
                      .hard = ReadCoreAmounts(spec["hard"]),
                      .published_used = ReadCoreAmounts(object["status"]["used"]),
                      .uid = object["metadata"]["uid"].Text(),
                      .opt_in = ReadOptIn(object)};
  quota.is_ours = quota.name == kInheritedQuotaName && IsManagedByUs(object);
  if (quota.is_ours) quota.version = object["metadata"]["resourceVersion"].Text();
  // Cozystack renders any key that a tenant declares. Skip the check, so that one bad key does not lose all its bounds.
  if (!MayHaveOwnKeys(quota)) CheckKeys(spec["hard"], quota.hard);
  ReadMarks(object["metadata"], &QuotaSystemSpec::resource_quota_marks, &QuotaSystemSpec::resource_quota_marks,
            quota.marks);
  ReadScopes(spec, quota);
  return quota;
}

ResourceQuota DecodeSharedQuota(JsonView object, JsonView spec) {
  ResourceQuota quota{
      .hard = ReadCoreAmounts(spec["hard"]), .uid = object["metadata"]["uid"].Text(), .opt_in = ReadOptIn(object)};
  CheckKeys(spec["hard"], quota.hard);
  ReadScopes(spec, quota);
  return quota;
}

bool IsInScope(const ResourceQuota& quota, const PodCharge& pod) {
  return std::ranges::all_of(quota.scopes, [&pod](const ScopeRequirement& each) { return MatchesScope(each, pod); });
}

std::optional<Quantity> ChargeIn(const ResourceQuota& quota, const Tally& tally, std::string_view key,
                                 const std::optional<Quantity>& published) {
  const std::optional<Quantity> charge = ChargeWithClaims(tally, key, published);
  // No scope matches a claim.
  return charge && !quota.scopes.empty() ? *charge - tally.claimed.OrZero(key) : charge;
}

void CheckInertKeys(const ResourceQuota& quota, const std::string& subject, Findings& findings) {
  KeyFinding inert(Severity::kWarning, "inert-key", subject);
  for (const auto& [key, amount] : quota.hard) {
    const KeyMeaning meaning = MeaningOf(key);
    if (!meaning.inert) continue;
    const bool has_cure = IsExtendedResource(meaning.resource) || IsHugePages(meaning.resource);
    inert.Add(key, "the API server never enforces this key" +
                       (has_cure ? "; write requests." + std::string(meaning.resource) : ""));
  }
  inert.AppendTo(findings);
}

void CheckDrift(const ResourceList& published_used, const std::string& subject, const Tally& tally,
                Findings& findings) {
  KeyFinding drift(Severity::kWarning, "used-drift", subject);
  for (const auto& [key, published] : published_used) {
    const KeyMeaning meaning = MeaningOf(key);
    const std::optional<Quantity> counted = CountAsPublished(tally, meaning, published);
    // Kubernetes caps a quantity with a binary suffix at INT64_MAX when it is stored, so a larger sum is not drift.
    const bool capped = published == Quantity::Units(INT64_MAX) && counted > published;
    if (!meaning.inert && !capped) drift.AddIfDrifted(key, published, counted);
  }
  drift.AppendTo(findings);
}

}  // namespace nodeledger
