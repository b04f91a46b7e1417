#include "reporters/usage/quota_metrics.h"

namespace nodeledger {
namespace {

void AddQuotaFigures(const QuotaSample& quota, const Labels& labels, Exposition& out) {
  out.Add("quota_ceiling", "The run-time ceiling", labels, quota.ceiling);
  out.Add("quota_requested", "The requests of the pods in the quota and its descendants", labels, quota.requested);
  out.Add("quota_used", "The measured use of the pods in the quota and its descendants", labels, quota.used);
  if (quota.declared_overhead != Use::Zero()) {
    out.Add("quota_declared_overhead", "The overhead that the quota's measured pods declare", labels,
            quota.declared_overhead);
    out.Add("quota_measured_overhead", "The measured overhead of the quota's pods", labels, quota.measured_overhead);
  }
  out.Add("quota_throttled_pods", "Pods that are throttled in over 5% of periods.", labels, quota.throttled_pods);
  out.Add("quota_capped_pods", "Pods that have a cap, or would in a dry run.", labels, quota.capped_pods);
  out.Add("quota_fresh_nodes", "Nodes that run the quota's pods and report.", labels, quota.fresh_nodes);
  out.Add("quota_stale_nodes", "Nodes that run the quota's pods and do not report.", labels, quota.stale_nodes);
}

}  // namespace

QuotaSamples SampleQuotas(const ClusterLedger& ledger, const std::vector<Conditions>& conditions) {
  QuotaSamples samples;
  for (std::size_t i = 0; i < ledger.uses.size(); ++i) {
    const Quota& quota = *ledger.quotas.entries[i].source;
    const QuotaUse& use = ledger.uses[i];
    const auto both = [&use](auto Load::*figure) { return Use{use.cpu.*figure, use.memory.*figure}; };
    samples.push_back({quota.id.substr(0, quota.id.find('/')), quota.ns, quota.name, both(&Load::ceiling),
                       both(&Load::requested), both(&Load::used), both(&Load::declared_overhead),
                       both(&Load::measured_overhead), use.throttled_pods,
                       quota.enforces_cpu ? std::optional(use.capped_pods) : std::nullopt, use.fresh_nodes,
                       use.stale_nodes, conditions[i], use.is_unreadable});
  }
  return samples;
}

void AddQuotaMetrics(const QuotaSamples& quotas, Exposition& out) {
  for (const QuotaSample& quota : quotas) {
    const Labels labels = With(With(With({}, "kind", quota.kind), "namespace", quota.ns), "quota", quota.name);
    if (!quota.is_unreadable) AddQuotaFigures(quota, labels, out);
    for (std::uint8_t i = 0; i < kSignalCount; ++i) {
      if (quota.conditions.at(i).holds != true) continue;
      out.Add("quota_condition", "1 for each condition that holds.", With(labels, "condition", NamesOf(Signal{i}).type),
              true);
    }
  }
}

}  // namespace nodeledger
