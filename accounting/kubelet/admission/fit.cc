#include "accounting/kubelet/admission/fit.h"

#include <algorithm>

#include "accounting/kubelet/admission/placement.h"
#include "accounting/pods/pod_cost.h"

namespace nodeledger {
namespace {

std::map<int, ZoneSet> MemoryGroupsOf(const Ledger& ledger) {
  const Result<MemoryCheckpoint>& checkpoint = ledger.snapshot().kubelet.memory_checkpoint;
  std::map<int, ZoneSet> groups;
  for (const PodEntry& pod : ledger.pods) {
    for (const MemoryBlock& block : MemoryOf(pod.held)) {
      for (const int zone : block.zones)
        groups[zone] = checkpoint && checkpoint->groups.contains(zone) ? checkpoint->groups.at(zone) : block.zones;
    }
  }
  return groups;
}

Result<ManagerState> ManagerStateOf(const Ledger& ledger) {
  const Snapshot& snapshot = ledger.snapshot();
  if (!ledger.scan->soundness) return ledger.scan->soundness.failure();
  if (!snapshot.kubelet.config) return snapshot.kubelet.config.failure();
  const auto unreadable = std::ranges::find(ledger.findings, "checkpoint-unreadable", &Finding::code);
  return ManagerState{.topology = *snapshot.topology,
                      .config = *snapshot.kubelet.config,
                      .rules = RulesOf(snapshot.node ? snapshot.node->kubelet_version : std::nullopt),
                      .active = *ledger.scan->managers,
                      .allocatable = snapshot.kubelet.pod_resources->allocatable,
                      .held = static_cast<const Taken&>(ledger.scan->holdings),
                      .memory_groups = MemoryGroupsOf(ledger),
                      .completeness = unreadable == ledger.findings.end() ? Status() : Failure{unreadable->message}};
}

void CheckQuota(const QuotaCharges& charged, const Pod& pod, Fit& fit) {
  const QuotaEntry& quota = *charged.quota;
  const std::string& id = quota.source->id;
  for (const auto& [key, charge] : charged.by_key) {
    const QuotaResource& figures = quota.resources.at(key);
    if (charge.IsZero() || !figures.allocatable) continue;
    if (charge > figures.available.value_or(*figures.allocatable)) {
      fit.Refuse(Fit::RefusedBy::kQuota,
                 "it would be charged " + charge.ToString() + " of " + key + " in " + id + ", which has " +
                     figures.available.value_or(*figures.allocatable).ToString() + " available" +
                     (figures.bound_by == quota.source ? "" : " under " + figures.bound_by->id));
    } else if (!figures.available) {
      fit.MarkUnknown("the use of " + key + " in " + id + " is unknown");
    }
  }
  if (!charged.system->RequiresContainersToSetKeys()) return;
  for (const std::string& key : OmittedQuotaKeys(pod)) {
    if (quota.source->capacity.Find(key))
      fit.Refuse(Fit::RefusedBy::kQuota, id + " bounds " + key + ", so every container must set that");
  }
}

// The node's state, assuming that every pod that may have ended really has.
NodeState WithoutPodsThatMayHaveEnded(const Ledger& ledger) {
  const auto may_have_ended = [&ledger](const Holder& pod) { return MayHaveEnded(pod, ledger.measurements->usage); };
  auto scan =
      std::make_shared<const ZoneLedger>(BuildZoneLedger(ledger.scan->snapshot, {.is_released = may_have_ended}));
  return NodeStateOf(BuildLedger(std::move(scan), ledger.measurements, {}));
}

}  // namespace

NodeState NodeStateOf(const Ledger& ledger) {
  const Snapshot& snapshot = ledger.snapshot();
  Status total = snapshot.node.status();
  total.Update(snapshot.pods.status());
  NodeState node{ManagerStateOf(ledger), total ? Result(snapshot.node->allocatable) : total.failure()};
  for (const PodEntry& pod : ledger.pods) {
    const bool is_charged = pod.effective && !HasEnded(pod.pod->phase);
    node.pods.push_back(
        {pod.name, pod.Label(), pod.held, is_charged ? std::optional(pod.effective->requests) : std::nullopt});
  }
  return node;
}

Fit FitOnNode(const Ledger& ledger, const Pod& pod, const Audience& audience) {
  const NodeState node = NodeStateOf(ledger);
  Fit fit = Admit(node, pod, audience).fit;
  // A refusal is certain only if the pod would also be refused without the pods that may have ended.
  if (fit.refused_by != Fit::RefusedBy::kManagers || std::ranges::none_of(ledger.pods, &PodEntry::may_have_ended) ||
      Place(WithoutPodsThatMayHaveEnded(ledger), pod, audience).fit.verdict == Fit::Verdict::kRefused) {
    return fit;
  }
  Fit unsure{.reasons = Place(node, pod, audience).fit.reasons};
  unsure.MarkUnknown(
      "but some pods in its way may have finished: their phases are unknown, and no container of theirs is seen "
      "running");
  CheckNodeTotal(node, pod, audience, unsure);
  return unsure;
}

Fit FitPod(const Ledger& ledger, const Pod& pod) {
  Fit fit = FitOnNode(ledger, pod, Audience::Operator());
  if (const Status quotas = ledger.StatusOfSource("quotas"); !quotas)
    fit.MarkUnknown("its quotas are unknown: " + quotas.error());
  for (const QuotaCharges& charged : ledger.quotas.ChargesOf(ChargeOf(pod))) {
    if (charged.is_direct) CheckQuota(charged, pod, fit);
  }
  return fit;
}

}  // namespace nodeledger
