#include "reporters/usage/node_usage_wire.h"

#include "reporters/quota_json.h"
#include "reporters/totals/meter_wire.h"
#include "support/text.h"

namespace nodeledger {
namespace {

using Json = JsonOutput;

// An unknown figure is left out.
Json ReadingJson(const PodReading& pod, const Consumption& consumed) {
  Json json = Json::Object()
                  .Set("uid", pod.uid.ToString())
                  .SetIfKnown("cpu", Millicores(pod.use.cpu()))
                  .SetIfKnown("memory", pod.use.memory())
                  .SetIfKnown("overheadCpu", Millicores(pod.overhead.cpu()))
                  .SetIfKnown("overheadMemory", pod.overhead.memory())
                  .SetIfKnown("throttledPercent", pod.throttled_percent)
                  .Set("cpuSeconds", Millicores(consumed.cpu))
                  .Set("byteSeconds", consumed.memory.RoundedUpTo(Quantity::Units(1000)));
  if (pod.OutlivesPod()) json.Set("binding", TraitsJson(pod.binding->traits).Set("namespace", pod.binding->ns));
  if (pod.has_ended) json.Set("ended", true);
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

JsonOutput NodeUsageSpec(const NodeReport& report, const MeterState& meter, const std::string& writer,
                         std::chrono::system_clock::time_point now) {
  Json pods = Json::Array();
  for (std::size_t i = 0; i < report.pods.size(); ++i) pods.Append(ReadingJson(report.pods[i], report.consumed.at(i)));
  return Json::Object()
      .Set("reportedAt", FormatMicroTime(now))
      .Set("heartbeatSeconds", std::chrono::ceil<std::chrono::seconds>(report.heartbeat).count())
      .Set("enforcement", NameOf(report.enforcement))
      .Set("pods", std::move(pods))
      .Set("meter", MeterJson(meter).Set("writer", writer));
}

}  // namespace nodeledger
