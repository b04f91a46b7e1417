#include "quotas/cozystack/inherited_bounds.h"

#include <algorithm>

#include "quotas/cozystack/class_keys.h"
#include "quotas/resource_quota/keys.h"

namespace nodeledger {
namespace {

void Tighten(ResourceList& hard, const std::string& key, const std::optional<Quantity>& bound) {
  if (!bound) return;
  const Quantity step = MeaningOf(key).resource == kCpu ? Quantity::Millis(1) : Quantity::Units(1);
  const Quantity amount = (step * (bound->nanos() / step.nanos())).In(bound->format());
  hard[key] = std::min(hard.Find(key).value_or(amount), amount);
}

std::optional<Quantity> BoundOf(const QuotaResource& figures, const std::optional<Quantity>& own_use) {
  return figures.available && own_use ? Sum(own_use, figures.available) : figures.allocatable;
}

}  // namespace

ResourceList InheritedBoundsOf(const QuotaEntry& entry, const TenantUse& own_use, const ClassResources& classes) {
  ResourceList hard;
  for (const auto& [key, figures] : entry.resources) {
    if (!IsClassKey(key)) {
      if (IsValidKey(key) && !MeaningOf(key).inert) Tighten(hard, key, BoundOf(figures, own_use(key)));
      continue;
    }
    for (const auto& [name, resource] : classes) {
      const auto is_other_class = [&, &own = name, &device = resource](const auto& other) {
        return other.first != own && other.second == device;
      };
      // If two classes share a device resource, a ResourceQuota can limit their total but not either class alone.
      const bool is_meant =
          key == kAllClassesKey || (ClassOfKey(key) == name && std::ranges::none_of(classes, is_other_class));
      if (is_meant && IsExtendedResource(resource))
        Tighten(hard, "requests." + resource, BoundOf(figures, own_use("requests." + resource)));
    }
  }
  return hard;
}

}  // namespace nodeledger
