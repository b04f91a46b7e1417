#include "accounting/enforcement/inherited.h"

#include <algorithm>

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

ResourceList HardOf(const QuotaLedger::System& system, std::size_t quota, const QuotaEntry& entry,
                    const QuotaInputs& inputs) {
  const auto own_use = [&](const std::string& key) { return system.model->OwnUse(quota, system.tallies[quota], key); };
  ResourceList hard;
  for (const auto& [key, figures] : entry.resources) {
    if (!IsClassKey(key)) {
      if (IsValidKey(key) && !MeaningOf(key).inert) Tighten(hard, key, BoundOf(figures, own_use(key)));
      continue;
    }
    for (const auto& [name, resource] : inputs.class_resources) {
      const auto is_other_class = [&, &own = name, &device = resource](const auto& other) {
        return other.first != own && other.second == device;
      };
      // A resource that two classes share can be bounded for both together, but not for one.
      const bool is_meant = key == kAllClassesKey ||
                            (ClassOfKey(key) == name && std::ranges::none_of(inputs.class_resources, is_other_class));
      if (is_meant && IsExtendedResource(resource))
        Tighten(hard, "requests." + resource, BoundOf(figures, own_use("requests." + resource)));
    }
  }
  return hard;
}

std::string Describe(const ResourceList& hard) {
  std::string text;
  for (const auto& [key, amount] : hard)
    text.append(text.empty() ? "" : ", ").append(key).append(" ").append(amount.ToString());
  return text;
}

}  // namespace

std::vector<InheritedQuota> ComputeInherited(const ClusterLedger& ledger) {
  std::vector<InheritedQuota> inherited;
  for (const QuotaLedger::System& system : ledger.quotas.systems) {
    for (std::size_t i = 0; i < system.entries.size(); ++i) {
      const QuotaEntry& entry = ledger.quotas.entries[system.entries[i]];
      if (!entry.source->enforces_inherited || !CanHoldObjects(entry.source->ns, ledger.snapshot->quotas)) continue;
      ResourceList hard = HardOf(system, i, entry, ledger.snapshot->quotas);
      if (!hard.empty()) inherited.push_back({entry.source->ns, std::move(hard)});
    }
  }
  return inherited;
}

Findings PreviewInherited(const ClusterLedger& ledger, const std::vector<InheritedQuota>& quotas) {
  std::set<Finding> findings;
  for (const InheritedQuota& quota : quotas)
    findings.insert({Severity::kInfo, "would-bound", "Namespace/" + quota.ns, Describe(quota.hard)});
  for (const auto& pod : ledger.snapshot->pods) {
    const auto quota = std::ranges::lower_bound(quotas, pod->charge.name.ns, {}, &InheritedQuota::ns);
    if (!pod->omissions || quota == quotas.end() || quota->ns != pod->charge.name.ns) continue;
    for (const std::string& key : pod->omissions->keys) {
      if (!quota->hard.Find(key)) continue;
      findings.insert(
          {Severity::kWarning, "would-refuse", pod->omissions->workload, "every container would have to set " + key});
    }
  }
  return {findings.begin(), findings.end()};
}

}  // namespace nodeledger
