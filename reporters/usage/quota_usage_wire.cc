#include "reporters/usage/quota_usage_wire.h"

#include <algorithm>
#include <set>

#include "kube/metadata.h"
#include "reporters/publishing/objects.h"
#include "reporters/quota_json.h"
#include "reporters/totals/book_wire.h"
#include "support/text.h"

namespace nodeledger {
namespace {

using Json = JsonOutput;

constexpr std::size_t kLongestName = 253;
constexpr std::size_t kLongestMessage = 1024;
constexpr std::size_t kMostCapsNamed = 100;

Conditions ReadConditions(JsonView list) {
  Conditions conditions;
  for (const JsonView item : list.Items()) {
    for (std::uint8_t i = 0; i < kSignalCount; ++i) {
      if (item["type"].Text() != NamesOf(Signal{i}).type) continue;
      const std::string status = item["status"].Text();
      conditions.at(i).since = ParseTime(item["lastTransitionTime"].Text()).value_or(WallTime());
      if (status == "True" || status == "False") conditions.at(i).holds = status == "True";
    }
  }
  return conditions;
}

std::string WithSuffix(const std::string& name, const std::string& suffix) {
  const std::string kept = name.substr(0, kLongestName - suffix.size());
  return kept.substr(0, kept.find_last_not_of(".-") + 1) + suffix;
}

Json LoadJson(const Load& load) {
  return Json::Object()
      .Set("ceiling", load.ceiling)
      .Set("boundBy", Json::TextOrNull(load.bound_by))
      .Set("requested", load.requested)
      .Set("used", load.used)
      .Set("percent", load.Percent())
      .Set("usedOnStaleNodes", load.used_on_stale_nodes)
      .Set("declaredOverhead", load.declared_overhead)
      .Set("measuredOverhead", load.measured_overhead);
}

Json SummaryJson(const QuotaUse& use, const Conditions& conditions) {
  const std::string_view resource = SummaryResource(use, conditions);
  const Load& load = resource == kCpu ? use.cpu : use.memory;
  const std::optional<std::int64_t> percent = load.Percent();
  return Json::Object()
      .Set("resource", resource)
      .Set("limit", load.ceiling)
      .Set("requested", load.requested)
      .Set("used", load.used)
      .Set("percent", percent ? Json(std::to_string(*percent) + '%') : Json())
      .Set("state", StateOf(conditions))
      .Set("boundBy", Json::TextOrNull(load.bound_by));
}

Json ConditionJson(Signal signal, const Condition& condition, const QuotaUse& use) {
  const SignalNames& names = NamesOf(signal);
  Json json = Json::Object().Set("type", names.type).Set("status", "Unknown").Set("reason", "NotKnownYet");
  if (condition.holds)
    json.Set("status", *condition.holds ? "True" : "False").Set("reason", *condition.holds ? names.type : names.ended);
  return std::move(json)
      .Set("message", Printable(Explain(signal, use)).substr(0, kLongestMessage))
      .Set("lastTransitionTime", FormatTime(condition.since));
}

Json EnforcementJson(const QuotaUsageContent& content) {
  Json caps = Json::Array();
  for (std::size_t i = 0; i < std::min(content.use.capped.size(), kMostCapsNamed); ++i) {
    const auto& [pod, reading] = content.use.capped[i];
    caps.Append(CapJson(*reading->enforcement).Set("pod", pod->charge.name));
  }
  return Json::Object()
      .Set("optedIn", content.quota.source->enforces_cpu)
      .Set("cappedPods", content.use.capped_pods)
      .Set("caps", std::move(caps));
}

Json StatusJson(const QuotaUsageContent& content) {
  const QuotaUse& use = content.use;
  Json conditions = Json::Array();
  for (std::uint8_t i = 0; i < kSignalCount; ++i)
    conditions.Append(ConditionJson(Signal{i}, content.conditions.at(i), use));
  Json status = Json::Object()
                    .Set("quota", content.quota.source->id)
                    .Set("measuredAt", FormatTime(content.measured_at))
                    .Set("refreshSeconds", std::chrono::ceil<std::chrono::seconds>(content.refresh).count());
  if (const std::optional<Account>& account = content.account) {
    status.Set("totals", TotalsJson(account->totals, Zeros::kShown)
                             .Set("since", FormatTime(account->since))
                             .Set("asOf", FormatTime(content.totals_as_of)));
  }
  if (use.is_unreadable) {
    return std::move(status)
        .Set("summary", Json::Object().Set("state", NamesOf(kUnsound).state))
        .Set("conditions", std::move(conditions));
  }
  const auto consumer = [](const Consumer& top) {
    return Json::Object()
        .Set("pod", top.pod->charge.name)
        .Set(kCpu, top.reading->use.cpu())
        .Set(kMemory, top.reading->use.memory());
  };
  return std::move(status)
      .Set("parent", content.quota.parent == nullptr ? Json() : content.quota.parent->id)
      .Set("summary", SummaryJson(use, content.conditions))
      .Set("resources", QuotaResourcesJson(content.quota))
      .Set("usage", UseJson({use.cpu.used, use.memory.used}).Set("pods", use.measured_pods))
      .Set("runtime", Json::Object().Set(kCpu, LoadJson(use.cpu)).Set(kMemory, LoadJson(use.memory)))
      .Set("throttling",
           Json::Object().Set("pods", use.throttled_pods).Set("worstPercent", use.worst_throttled_percent))
      .Set("topConsumers", ArrayOf(use.top, consumer))
      .Set("enforcement", EnforcementJson(content))
      .Set("nodes", Json::Object().Set("fresh", use.fresh_nodes).Set("stale", use.stale_nodes))
      .Set("conditions", std::move(conditions));
}

}  // namespace

StoredQuotaUsage DecodeQuotaUsage(JsonView object) {
  const JsonView metadata = object["metadata"];
  const std::vector<JsonView> owners = metadata["ownerReferences"].Items();
  StoredQuotaUsage stored{.name = {metadata["namespace"].Text(), metadata["name"].Text()},
                          .revision = {metadata["uid"].Text(), metadata["generation"].Integer()},
                          .version = metadata["resourceVersion"].Text(),
                          .written = kube::LastWritten(object),
                          .published = {.owner_uid = owners.empty() ? "" : owners.front()["uid"].Text()}};
  try {
    stored.published.has_data = object["status"]["usage"]["pods"].Integer() > 0;
    stored.published.conditions = ReadConditions(object["status"]["conditions"]);
  } catch (const FieldError&) {
    stored.published.conditions = {};
  }
  return stored;
}

std::vector<std::string> QuotaUsageNames(const std::vector<QuotaEntry>& quotas) {
  using Name = std::pair<std::string_view, std::string>;
  std::multiset<Name> taken;
  std::multiset<Name> giving_way;
  const auto gives_way = [](const Quota& quota) { return quota.is_queue || quota.is_part; };
  for (const QuotaEntry& quota : quotas) {
    taken.emplace(quota.source->ns, quota.source->name);
    if (gives_way(*quota.source)) giving_way.emplace(quota.source->ns, quota.source->name);
  }
  std::vector<std::string> names;
  names.reserve(quotas.size());
  for (const QuotaEntry& entry : quotas) {
    const Quota& quota = *entry.source;
    std::string name = quota.name;
    if (taken.count({quota.ns, name}) > 1 + (gives_way(quota) ? 0 : giving_way.count({quota.ns, name}))) {
      const std::string kind = '-' + ToLower(quota.id.substr(0, quota.id.find('/')));
      name = WithSuffix(quota.name, kind);
      for (int n = 2; taken.contains({quota.ns, name}); ++n)
        name = WithSuffix(quota.name, kind + '-' + std::to_string(n));
      taken.emplace(quota.ns, name);
    }
    names.push_back(std::move(name));
  }
  return names;
}

std::string QuotaUsageJson(const std::string& name, const QuotaUsageContent& content) {
  Json metadata = Json::Object().Set("name", name).Set("ownerReferences", OwnersJson(content.quota.source->owner));
  return OwnObjectJson(content.quota.source->ns.empty() ? "ClusterQuotaUsage" : "QuotaUsage", std::move(metadata))
      .Set("status", StatusJson(content))
      .Compact();
}

std::string QuotaUsagePatch(const std::string& version, const QuotaUsageContent& content) {
  Json patch = PatchFrom(version);
  SetInPatch(patch, "/metadata/ownerReferences", OwnersJson(content.quota.source->owner));
  SetInPatch(patch, "/status", StatusJson(content));
  return patch.Compact();
}

}  // namespace nodeledger
