#include "reporters/usage/node_usage_wire.h"

#include "reporters/objects.h"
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

}  // namespace nodeledger
