#include "quotas/cozystack/tenant_budget.h"

#include <algorithm>
#include <array>
#include <optional>

#include "accounting/values/apportion.h"
#include "quotas/cozystack/class_keys.h"
#include "quotas/resource_quota/keys.h"

namespace nodeledger {
namespace {

std::optional<int> DefaultRatio(std::string_view resource) {
  if (resource == kCpu) return 10;
  if (resource == kMemory) return 1;
  if (resource == kEphemeralStorage) return 40;
  return std::nullopt;
}

Quantity RequestFor(const std::string& resource, Quantity limit, int default_ratio,
                    const std::vector<const ResourceList*>& rendered) {
  Int128 part = 1;
  Int128 whole = default_ratio;
  for (const ResourceList* hard : rendered) {
    const std::optional<Quantity> requests = hard->Find("requests." + resource);
    const Quantity limits = hard->OrZero("limits." + resource);
    if (!requests || limits.IsZero() || *requests > limits) continue;
    // Rendered requests are truncated, so prefer an integer ratio that explains them to the raw quotient.
    const Int128 ratio = requests->IsZero() ? 0 : limits.nanos() / requests->nanos();
    const bool is_whole = ratio != 0 && limits.nanos() / ratio - requests->nanos() < StepOf(resource).nanos();
    part = is_whole ? 1 : requests->nanos();
    whole = is_whole ? ratio : limits.nanos();
    break;
  }
  const Int128 exact = Proportion(limit.nanos(), part, whole);
  const Quantity step = StepOf(resource);
  // Bytes are truncated by the chart; CPU is rounded up by the API server.
  const Quantity amount = resource == kCpu ? Quantity::Nanos(exact).RoundedUpTo(step) : step * (exact / step.nanos());
  return amount.In(limit.format());
}

}  // namespace

ResourceList RenderBudget(const ResourceList& budget, const std::vector<const ResourceList*>& rendered) {
  ResourceList hard;
  for (const auto& [key, amount] : budget) {
    if (IsClassKey(key)) continue;
    if (IsObjectCount(key) || key == "services.clusterip") {
      hard[key] = amount;
      continue;
    }
    const std::optional<int> ratio = DefaultRatio(key);
    hard["requests." + key] = ratio ? RequestFor(key, amount, *ratio, rendered) : amount;
    if (key != "storage") hard["limits." + key] = amount;
  }
  return hard;
}

}  // namespace nodeledger
