#include "reporters/quota_json.h"

#include "reporters/enforcement/cap_text.h"

namespace nodeledger {

JsonOutput UseJson(const Use& use) {
  return JsonOutput::Object().Set(kCpu, Millicores(use.cpu)).Set(kMemory, use.memory);
}

JsonOutput QuotaResourcesJson(const QuotaEntry& quota) {
  JsonOutput resources = JsonOutput::Object();
  for (const auto& [key, resource] : quota.resources) {
    JsonOutput json = JsonOutput::Object()
                          .Set("capacity", resource.capacity)
                          .Set("allocatable", resource.allocatable)
                          .Set("used", resource.used)
                          .Set("available", resource.available)
                          .Set("boundBy", resource.bound_by == nullptr ? JsonOutput() : resource.bound_by->id);
    if (const auto share = quota.fair_shares.find(key); share != quota.fair_shares.end())
      json.Set("fairShare", share->second.computed).Set("publishedFairShare", share->second.published);
    resources.Add(key, std::move(json));
  }
  return resources;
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
