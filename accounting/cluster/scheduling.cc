#include "accounting/cluster/scheduling.h"

#include <algorithm>

namespace nodeledger {
namespace {

constexpr const char* kCordonTaint = "node.kubernetes.io/unschedulable";

// True for the taints that only repeat a Node's Ready condition.
bool IsReadinessTaint(const Taint& taint) {
  return taint.key == "node.kubernetes.io/not-ready" || taint.key == "node.kubernetes.io/unreachable";
}

bool Tolerates(const Constraints& pod, const Taint& taint) {
  return std::ranges::any_of(pod.tolerations, [&taint](const Toleration& toleration) {
    return (toleration.key.empty() || toleration.key == taint.key) &&
           (toleration.effect.empty() || toleration.effect == taint.effect) &&
           toleration.value.value_or(taint.value) == taint.value;
  });
}

void CheckTaints(const Constraints& pod, const ResourceList& requests, const NodeListing& node, Fit& fit) {
  const bool is_scheduled = pod.node_name.empty();
  if (is_scheduled && node.is_cordoned && !Tolerates(pod, {kCordonTaint, "", "NoSchedule"}))
    fit.Refuse(Fit::RefusedBy::kScheduling, "the node is cordoned");
  for (const Taint& taint : node.taints) {
    const bool applies = taint.effect == "NoExecute" || (is_scheduled && taint.effect == "NoSchedule");
    const bool repeats_cordon = taint.key == kCordonTaint && node.is_cordoned;
    if (!applies || repeats_cordon || IsReadinessTaint(taint) || Tolerates(pod, taint)) continue;
    const std::string text = "it does not tolerate the taint " + taint.key +
                             (taint.value.empty() ? "" : '=' + taint.value) + ':' + taint.effect;
    if (taint.effect == "NoSchedule" && IsExtendedResource(taint.key) && requests.Find(taint.key)) {
      fit.MarkUnknown(text + ", unless the API server's ExtendedResourceToleration plugin is on");
    } else {
      fit.Refuse(Fit::RefusedBy::kScheduling, text);
    }
  }
}

}  // namespace

Fit CheckPressure(const Pod& pod, const Constraints& constraints, const NodeListing& node) {
  Fit fit;
  // Only the API server's own classes can have a critical priority, and only they can have such a name.
  if (pod.priority_class.starts_with("system-")) return fit;
  const bool bears_memory_pressure =
      pod.qos != Qos::kBestEffort || Tolerates(constraints, {"node.kubernetes.io/memory-pressure", "", "NoSchedule"});
  for (const std::string& pressure : node.pressures) {
    const bool is_memory = pressure == "MemoryPressure";
    if (is_memory && bears_memory_pressure) continue;
    fit.Refuse(Fit::RefusedBy::kNodePressure, "the node has " + pressure + ", so its kubelet admits " +
                                                  (is_memory ? "no BestEffort pod" : "only critical pods"));
  }
  return fit;
}

Fit CheckScheduling(const Constraints& pod, const ResourceList& requests, const NodeListing& node) {
  Fit fit;
  // A term without requirements selects no node.
  const auto selects = [&node](const LabelSelector& term) {
    return !term.empty() && Selects(term, node.labels, node.name);
  };
  if (!pod.node_name.empty() && pod.node_name != node.name) {
    fit.Refuse(Fit::RefusedBy::kScheduling, "its nodeName names another node");
  } else if (!Selects(pod.node_selector, node.labels)) {
    fit.Refuse(Fit::RefusedBy::kScheduling, "the node does not match its nodeSelector");
  } else if (pod.node_affinity && std::ranges::none_of(*pod.node_affinity, selects)) {
    fit.Refuse(Fit::RefusedBy::kScheduling, "the node does not match its required node affinity");
  }
  CheckTaints(pod, requests, node, fit);
  return fit;
}

}  // namespace nodeledger
