#include "accounting/pods/pod_alignment.h"

#include <algorithm>

namespace nodeledger {
namespace {

// Needs the ledger's topology and managers.
Machine MachineOf(const Ledger& ledger) {
  static const dra::NodeFigures kNoDevices;
  const Snapshot& snapshot = ledger.snapshot();
  return {*snapshot.topology, *snapshot.kubelet.pod_resources->allocatable,
          ledger.devices ? ledger.devices->figures : kNoDevices};
}

// What podresources lists of a pod whose spec is unknown. Null for any other pod.
const ListedPod* ListingOf(const PodEntry& pod, const Ledger& ledger) {
  if (pod.pod != nullptr) return nullptr;
  const std::vector<ListedPod>& listed = ledger.snapshot().kubelet.pod_resources->pods;
  const auto found = std::ranges::lower_bound(listed, pod.name.value_or(PodName()), {}, &ListedPod::name);
  return found != listed.end() && found->name == pod.name ? &*found : nullptr;
}

// Init containers count only in a pod whose other containers hold nothing.
Allocation RunningPartOf(const PodEntry& entry, const Ledger& ledger) {
  const ListedPod* listed = ListingOf(entry, ledger);
  const auto is_init = [&](const std::string& name) {
    if (entry.pod == nullptr) return listed != nullptr && !listed->allocation.contains(name);
    return IsInitContainer(*entry.pod, name);
  };
  Allocation running = Together(entry.held, is_init);
  if (!running.empty() || !entry.claimed.held.empty()) return running;
  return Together(entry.held, [](const std::string& /*name*/) { return false; });
}

std::optional<Alignment> AlignmentOf(PodEntry& entry, const Ledger& ledger) {
  if (entry.pod != nullptr && (HasEnded(entry.pod->phase) || entry.pod->node.empty())) return std::nullopt;
  if (!ledger.scan->managers || !ledger.scan->soundness) return Alignment::kUnknown;
  if (const ListedPod* listed = ListingOf(entry, ledger); listed != nullptr && listed->has_claims)
    entry.claimed.completeness = Failure{"it has resource claims, and its Pod is unknown"};
  const Spread spread = SpreadOf(RunningPartOf(entry, ledger), entry.claimed.held, MachineOf(ledger));
  // What is not known could make the pod need more zones.
  return entry.claimed.completeness ? spread.alignment : Alignment::kUnknown;
}

}  // namespace

Findings AlignPods(Ledger& ledger) {
  Findings findings;
  for (PodEntry& entry : ledger.pods) {
    entry.alignment = AlignmentOf(entry, ledger);
    if (entry.alignment != Alignment::kSplit || entry.may_have_ended) continue;
    const std::string pinned = DescribeAllocation(RunningPartOf(entry, ledger), ledger.snapshot().topology);
    const std::string claimed = DescribeClaimed(entry.claimed.held);
    findings.push_back(
        {Severity::kWarning, "split-pod", entry.Subject(),
         "it is in more zones than it needs: " + pinned + (pinned.empty() || claimed.empty() ? "" : ", ") + claimed});
  }
  return findings;
}

std::vector<std::string> CuresOfSplit(const PodEntry& pod, const Ledger& ledger) {
  return CuresOfSplit(RunningPartOf(pod, ledger), pod.claimed.held, MachineOf(ledger));
}

}  // namespace nodeledger
