#include <array>
#include <set>
#include <unordered_map>

#include "quotas/elastic/elastic_quotas.h"
#include "quotas/elastic/systems.h"

namespace nodeledger::scheduler_plugins {
namespace {

const std::array<KindSpec, 1> kKinds = {{
    {.group = "scheduling.x-k8s.io",
     .versions = "v1alpha1",
     .kind = "ElasticQuota",
     .resource = "elasticquotas",
     .decode = [](JsonView object, Decoding& /*decoding*/) { return StoreForQuotas(DecodeElasticQuota(object)); },
     .captured = "spec{min max} status{used}",
     .quota_name = SameName,
     .layout = "spec!{max# min#}"},
}};

// If `max` omits one of these, the scheduler reads it as 0. Any other omitted key is unlimited.
constexpr std::array kAlwaysBounded = {kCpu, kMemory, kEphemeralStorage};

// The ElasticQuotas of scheduler-plugins. They have no hierarchy, and a namespace should have at most one.
class PluginQuotas : public ElasticQuotas {
 public:
  explicit PluginQuotas(const QuotaInputs& inputs) {
    std::set<std::pair<std::string_view, std::string_view>> koordinators;
    for (const auto* other : inputs.objects.Unsorted<KoordinatorQuota>()) koordinators.emplace(other->ns, other->name);
    for (const ElasticQuota* object : inputs.objects.Sorted<ElasticQuota>()) {
      by_namespace_.emplace(object->ns, quotas().size());
      Quota& quota = Add(*object, kKinds[0], true);
      if (koordinators.contains({object->ns, object->name}))
        quota.id = SubjectOf(kKinds[0].QualifiedKind(), quota.ns, quota.name);
    }
    running_.resize(quotas().size());
  }

  void Bind(const PodCharge& pod, std::vector<std::size_t>& bound) const override {
    if (const auto quota = by_namespace_.find(*pod.ns); quota != by_namespace_.end()) bound.push_back(quota->second);
  }

  void Observe(const PodCharge& pod, std::size_t quota) override {
    if (pod.phase == Phase::kRunning) running_[quota] += pod.rare().plain_requests.value_or(pod.requests.Unpack());
  }

  bool PoolsAllQuotas() const override { return true; }

  std::vector<ExtraBound> ExtraBounds(std::size_t quota, const ResourceList& requests,
                                      const std::vector<Tally>& tallies) const override {
    std::vector<ExtraBound> bounds;
    const ResourceList& max = object(quota).max;
    for (const char* key : kAlwaysBounded) {
      if (max.empty() || max.Find(key)) continue;
      bounds.push_back({key, quotas()[quota].id + " (whose max omits that key)", {}, tallies[quota].Requested(key)});
    }
    ResourceList keys = requests;
    for (const Tally& tally : tallies) keys.FillFrom(tally.cost.requests);
    for (const auto& [key, requested] : keys) {
      ExtraBound& pool =
          bounds.emplace_back(ExtraBound{key, "the sum of the mins of all ElasticQuotas", {}, Quantity()});
      for (const auto& [ns, each] : by_namespace_) {
        AddUnlessOutOfRange(pool.capacity, object(each).min.OrZero(key));
        pool.used = Sum(pool.used, tallies[each].Requested(key));
      }
    }
    return bounds;
  }

  Findings Review(const std::vector<Tally>& tallies) const override {
    Findings findings;
    for (std::size_t i = 0; i < quotas().size(); ++i) {
      CheckSpec(i, findings);
      CheckMissingMax(i, findings);
      const std::size_t first = by_namespace_.at(object(i).ns);
      if (first != i) {
        findings.push_back(
            {Severity::kError, "ambiguous-binding", quotas()[i].id,
             "its namespace also has " + quotas()[first].id + ", and the scheduler uses only one of them"});
      } else if (tallies[i].known) {
        CheckPublishedUse(i, running_[i], findings);
      }
    }
    return findings;
  }

 private:
  void CheckMissingMax(std::size_t quota, Findings& findings) const {
    KeyFinding finding(Severity::kWarning, "missing-max-key", quotas()[quota].id);
    for (const char* key : {kCpu, kMemory}) {
      if (!object(quota).max.empty() && !object(quota).max.Find(key)) {
        finding.Add(key, "spec.max omits this resource, which the scheduler reads as 0, not as unlimited");
      }
    }
    finding.AppendTo(findings);
  }

  std::unordered_map<std::string_view, std::size_t> by_namespace_;
  std::vector<ResourceList> running_;  // per quota, the requests of Running pods, as in status.used
};

}  // namespace

QuotaSystemSpec Spec() { return {.kinds = kKinds, .make_system = MakeQuotaSystem<PluginQuotas>}; }

}  // namespace nodeledger::scheduler_plugins
