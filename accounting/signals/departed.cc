#include "accounting/signals/departed.h"

#include <algorithm>

namespace nodeledger {

std::vector<DepartedPod> FindDepartedPods(const ClusterSnapshot& cluster, const NodeTracker& nodes) {
  std::vector<DepartedPod> candidates;
  std::vector<std::pair<Uid, std::size_t>> by_uid;
  for (const auto& usage : cluster.node_usages) {
    const NodeTracker::ReportState node = nodes.Of(usage->node);
    if (!node.is_fresh) continue;
    for (const PodReading& reading : node.report->pods) {
      if (!reading.OutlivesPod()) continue;
      by_uid.emplace_back(reading.uid, candidates.size());
      candidates.push_back({usage.get(), &reading});
    }
  }
  std::ranges::sort(by_uid);
  for (const auto& pod : cluster.pods) {
    auto found = std::ranges::lower_bound(by_uid, pod->uid, {}, &decltype(by_uid)::value_type::first);
    for (; found != by_uid.end() && found->first == pod->uid; ++found) {
      // A live pod is counted as such, and a node cannot speak for a pod of another node.
      DepartedPod& candidate = candidates[found->second];
      if (!HasEnded(pod->charge.phase) || *pod->node != candidate.node->node) candidate.reading = nullptr;
    }
  }
  std::erase_if(candidates, [](const DepartedPod& pod) { return pod.reading == nullptr; });
  return candidates;
}

}  // namespace nodeledger
