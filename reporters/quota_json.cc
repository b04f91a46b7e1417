#include "reporters/quota_json.h"

#include "reporters/enforcement/cap_text.h"

namespace nodeledger {

JsonOutput UseJson(const Use& use) {
  return JsonOutput::Object().Set(kCpu, Millicores(use.cpu)).Set(kMemory, use.memory);
}

JsonOutput QuotaResourcesJson(const QuotaEntry& quota) {
  return ObjectOf(quota.resources, [](const QuotaResource& resource) {
    JsonOutput json = JsonOutput::Object()
                          .Set("capacity", resource.capacity)
                          .Set("allocatable", resource.allocatable)
                          .Set("used", resource.used)
                          .Set("available", resource.available)
                          .Set("boundBy", resource.bound_by == nullptr ? JsonOutput() : resource.bound_by->id);
    if (const auto& share = resource.fair_share)
      json.Set("fairShare", share->computed).Set("publishedFairShare", share->published);
    return json;
  });
}

JsonOutput CapJson(const PodEnforcement& state) {
  if (!state.cap) return {};
  return JsonOutput::Object()
      .Set(kCpu, NearestMilli(state.cap->cpu))
      .Set("quota", state.cap->quota)
      .Set("reason", CapReason(*state.cap))
      .Set("dryRun", state.is_dry_run);
}

}  // namespace nodeledger
