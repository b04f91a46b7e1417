#include <algorithm>
#include <array>
#include <unordered_map>

#include "quotas/elastic/elastic_quotas.h"
#include "quotas/elastic/koordinator_shares.h"
#include "quotas/elastic/koordinator_webhook.h"
#include "quotas/elastic/systems.h"
#include "quotas/tree_checks.h"

namespace nodeledger::koordinator {
namespace {

const std::array<KindSpec, 1> kKinds = {{
    {.group = "scheduling.sigs.k8s.io",
     .versions = "v1alpha1",
     .kind = "ElasticQuota",
     .resource = "elasticquotas",
     .decode = [](JsonView object,
                  Decoding& decoding) { return StoreForQuotas(DecodeKoordinatorQuota(object, decoding.problems)); },
     .captured = "metadata{labels{quota.scheduling.koordinator.sh/*} annotations{quota.scheduling.koordinator.sh/*}} "
                 "spec{min max} status{used}",
     .quota_name = SameName,
     .needs_all_nodes = true,
     .layout = "spec!{max# min#}"},
}};

using Index = std::unordered_map<std::string_view, std::size_t>;

std::optional<std::size_t> Lookup(const Index& index, std::string_view name) {
  const auto entry = index.find(name);
  return entry == index.end() ? std::nullopt : std::optional(entry->second);
}

// Koordinator's ElasticQuotas: a tree in which a quota is known by its name alone, whatever its namespace.
class KoordinatorQuotas : public ElasticQuotas {
 public:
  explicit KoordinatorQuotas(const QuotaInputs& inputs) : inputs_(inputs) {
    for (const KoordinatorQuota* object : inputs.objects.Sorted<KoordinatorQuota>()) {
      Add(*object, kKinds[0], object->lends).cpu_weight = object->weight.Find(kCpu);
      loads_.push_back({.object = object});
      IndexName(quotas().size() - 1);
    }
    for (std::size_t i = 0; i < quotas().size(); ++i) {
      IndexNamespaces(i);
      LinkToParent(i);
    }
    for (std::size_t i = 0; i < quotas().size(); ++i) {
      const bool is_namesake = object(i).ns == object(i).name && Lookup(by_name_, object(i).name) == i;
      if (is_namesake) by_namespace_[object(i).ns] = i;
    }
    BreakCycles(structural_);
  }

  void Bind(const PodCharge& pod, std::vector<std::size_t>& bound) const override {
    const std::string_view label = LabelOf(pod.rare().labels, kPodLabel);
    BindOrDefault(label.empty() ? Lookup(by_namespace_, *pod.ns) : Lookup(by_name_, label), bound);
  }

  // Ignores a label that names a quota which does not accept the pod's namespace. So a pod can neither use a foreign
  // quota nor escape its namespace's quota with such a label.
  void BindStrictly(const PodCharge& pod, std::vector<std::size_t>& bound) const override {
    const std::optional<std::size_t> labelled = Lookup(by_name_, LabelOf(pod.rare().labels, kPodLabel));
    BindOrDefault(labelled && Admits(*labelled, pod) ? labelled : Lookup(by_namespace_, *pod.ns), bound);
  }

  void Observe(const PodCharge& pod, std::size_t quota) override {
    if (HasEnded(pod.phase)) return;
    if (quotas()[quota].enforces_cpu && LabelOf(pod.rare().labels, kPodLabel) == object(quota).name &&
        !Admits(quota, pod)) {
      structural_.push_back({Severity::kWarning, "foreign-quota-label", SubjectOf("Pod", *pod.ns, pod.name),
                             "its label names " + quotas()[quota].id +
                                 ", which does not list its namespace, so it has no share of that quota's CPU"});
    }
    KoordinatorLoad& load = loads_[quota];
    for (const auto& [key, amount] : pod.rare().spec_requests.value_or(pod.requests.Unpack())) {
      if (!load.object->max.Find(key)) continue;
      load.requested[key] += amount;
      if (pod.is_scheduled) load.scheduled[key] += amount;
    }
  }

  // Koordinator accepts a child's max above its parent's, and the parent's share still bounds the child.
  std::optional<Severity> SeverityOfExcess() const override { return Severity::kWarning; }

  std::string WhyClosed(std::size_t quota) const override {
    return object(quota).is_parent ? "it is marked is-parent, and pods belong in its leaves" : "";
  }

  Findings Review(const std::vector<Tally>& tallies) const override {
    Findings findings = structural_;
    std::vector<ResourceList> scheduled(quotas().size());
    std::vector<bool> known(quotas().size(), true);
    std::vector<Children> children(quotas().size());
    const std::vector<std::size_t> order = TopDownOrder(quotas());
    std::for_each(order.rbegin(), order.rend(), [&](std::size_t i) {
      CheckSpec(i, findings);
      CheckChildrenMins(i, children[i], findings);
      const auto parent = quotas()[i].parent;
      CheckAsWebhook(object(i), parent ? &object(*parent) : nullptr, quotas()[i].id, findings);
      const Status summed = Attempt([&] {
        scheduled[i] += loads_[i].scheduled;
        if (parent) scheduled[*parent] += scheduled[i];
      });
      if (summed && known[i] && tallies[i].known) {
        // Koordinator leaves its other trees out of the root's status.used, so do not check the root for drift.
        if (object(i).name != kKoordinatorRoot) CheckPublishedUse(i, scheduled[i], findings);
      } else if (parent) {
        known[*parent] = false;
      }
      if (parent && !object(i).tree_total) children[*parent].Add(object(i));
    });
    return findings;
  }

  std::vector<std::map<std::string, FairShare>> FairShares() const override {
    const auto computed = Attempt([this] { return KoordinatorShares(quotas(), loads_, inputs_.cluster_allocatable); });
    std::vector<std::map<std::string, FairShare>> shares(quotas().size());
    for (std::size_t i = 0; i < shares.size(); ++i) {
      for (const auto& [key, max] : object(i).max) {
        shares[i][key] = {computed && inputs_.pods ? (*computed)[i].Find(key) : std::nullopt,
                          object(i).published_runtime.Find(key)};
      }
    }
    return shares;
  }

 private:
  struct Children {
    KeySums mins;
    bool forced = false;

    void Add(const KoordinatorQuota& child) {
      forced = forced || child.skips_min_check;
      for (const auto& [key, min] : child.min) AddToSum(mins, key, min);
    }
  };

  [[nodiscard]] const KoordinatorQuota& object(std::size_t quota) const { return *loads_[quota].object; }

  void BindOrDefault(std::optional<std::size_t> quota, std::vector<std::size_t>& bound) const {
    if (!quota) quota = Lookup(by_name_, kKoordinatorDefault);
    if (quota) bound.push_back(*quota);
  }

  [[nodiscard]] bool Admits(std::size_t quota, const PodCharge& pod) const {
    return object(quota).ns == *pod.ns || std::ranges::count(object(quota).namespaces, *pod.ns) != 0;
  }

  void Report(const char* code, std::size_t quota, std::string message) {
    structural_.push_back({Severity::kError, code, quotas()[quota].id, std::move(message)});
  }

  void IndexName(std::size_t quota) {
    const auto [first, is_new] = by_name_.emplace(object(quota).name, quota);
    if (is_new) return;
    Report("duplicate-name", quota,
           "Koordinator knows a quota by its name alone, and " + quotas()[first->second].id +
               " has this name too; pods and children are counted there");
  }

  void IndexNamespaces(std::size_t quota) {
    for (const std::string& ns : object(quota).namespaces) {
      const std::size_t first = by_namespace_.emplace(ns, quota).first->second;
      if (first == quota) continue;
      Report("ambiguous-binding", quota, "it claims namespace " + ns + ", and so does " + quotas()[first].id);
    }
  }

  // The root quota need not exist as an object.
  void LinkToParent(std::size_t quota) {
    const KoordinatorQuota& own = object(quota);
    if (own.name == kKoordinatorRoot) return;
    const auto parent = Lookup(by_name_, own.parent.empty() ? kKoordinatorRoot : own.parent);
    SetParent(quota, parent);
    if (!parent && !own.parent.empty()) Report("missing-parent", quota, "its parent " + own.parent + " does not exist");
  }

  // Checks that the children's mins fit within the parent's min. The root's children are exempt.
  void CheckChildrenMins(std::size_t quota, const Children& children, Findings& findings) const {
    if (object(quota).name == kKoordinatorRoot) return;
    KeyFinding finding(children.forced ? Severity::kWarning : Severity::kError, "children-min-exceeds-parent",
                       quotas()[quota].id);
    for (const auto& [key, sum] : children.mins) finding.AddIfShort(key, "mins", sum, object(quota).min.OrZero(key));
    finding.AppendTo(findings);
  }

  const QuotaInputs& inputs_;
  std::vector<KoordinatorLoad> loads_;
  Index by_name_;
  Index by_namespace_;
  Findings structural_;
};

}  // namespace

QuotaSystemSpec Spec() {
  return {.kinds = kKinds, .make_system = MakeQuotaSystem<KoordinatorQuotas>, .pod_labels = kPodLabel};
}

}  // namespace nodeledger::koordinator
