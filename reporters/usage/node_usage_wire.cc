#include "reporters/usage/node_usage_wire.h"

#include "reporters/publishing/objects.h"
#include "reporters/quota_json.h"
#include "support/text.h"

namespace nodeledger {
namespace {

using Json = JsonOutput;

// An unknown figure is left out.
Json ReadingJson(const PodReading& pod) {
  Json json = Json::Object()
                  .Set("uid", pod.uid.ToString())
                  .SetIfKnown("cpu", Millicores(pod.use.cpu))
                  .SetIfKnown("memory", pod.use.memory)
                  .SetIfKnown("overheadCpu", Millicores(pod.overhead.cpu))
                  .SetIfKnown("overheadMemory", pod.overhead.memory)
                  .SetIfKnown("throttledPercent", pod.throttled_percent)
                  .Set("cpuSeconds", Millicores(pod.consumed.cpu))
                  .Set("byteSeconds", pod.consumed.memory.RoundedUpTo(Quantity::Units(1000)));
  if (!pod.enforcement) return json;
  const PodEnforcement& state = *pod.enforcement;
  if (!state.spared.empty()) json.Set("spared", state.spared);
  if (state.demand) json.Set("demand", Millicores(state.demand));
  if (state.cap) json.Set("cap", state.cap->cpu).Set("cappedFor", state.cap->quota).Set("dryRun", state.is_dry_run);
  return json;
}

const char* NameOf(EnforcementMode mode) {
  if (mode == EnforcementMode::kOff) return "Off";
  return mode == EnforcementMode::kOn ? "On" : "DryRun";
}

}  // namespace

std::string NodeUsageJson(const std::string& node, const std::string& node_uid, const NodeReport& report,
                          std::chrono::system_clock::time_point now) {
  Json metadata = Json::Object().Set("name", node);
  if (!node_uid.empty()) metadata.Set("ownerReferences", OwnersJson({"v1", "Node", node, node_uid}));
  return Json::Object()
      .Set("apiVersion", kOwnApiVersion)
      .Set("kind", "NodeUsage")
      .Set("metadata", std::move(metadata))
      .Set("spec", Json::Object()
                       .Set("reportedAt", FormatMicroTime(now))
                       .Set("heartbeatSeconds", std::chrono::ceil<std::chrono::seconds>(report.heartbeat).count())
                       .Set("enforcement", NameOf(report.enforcement))
                       .Set("pods", ArrayOf(report.pods, ReadingJson)))
      .Compact();
}

std::string BudgetPatch(const std::string& version, const IssuedBudget& issued) {
  const auto& [serial, lifetime, budget] = issued;
  const auto quota_json = [](const QuotaBudget& quota) {
    return Json::Object()
        .Set("id", quota.id)
        .SetIfKnown("parent", quota.parent)
        .SetIfKnown("ceiling", quota.ceiling)
        .Set("spare", quota.spare)
        .Set("weight", quota.weight)
        .Set("limiting", quota.is_limiting);
  };
  const auto pod_json = [](const PodBudget& pod) {
    return Json::Object()
        .Set("uid", pod.uid)
        .Set("quota", pod.quota)
        .Set("share", pod.share)
        .Set("reach", pod.reach)
        .Set("fair", pod.fair);
  };
  return Json::Object()
      .Set("metadata", Json::Object().Set("resourceVersion", version))
      .Set("status", Json::Object()
                         .Set("serial", serial)
                         .Set("lifetimeMillis", lifetime / std::chrono::milliseconds(1))
                         .Set("dryRun", budget.is_dry_run)
                         .Set("quotas", ArrayOf(budget.quotas, quota_json))
                         .Set("pods", ArrayOf(budget.pods, pod_json)))
      .Compact();
}

}  // namespace nodeledger
