#include "accounting/enforcement/sparing.h"

#include <algorithm>

namespace nodeledger {

std::string_view WhySpared(const PodEntry& entry, const SparingRules& rules) {
  const Pod& pod = *entry.pod;
  if (entry.kubelet_uid != pod.uid) return "it is a static pod";
  if (entry.exclusive_cpus ? !entry.exclusive_cpus->empty() : pod.qos == Qos::kGuaranteed) {
    return entry.exclusive_cpus ? "it has exclusive CPUs" : "it may have exclusive CPUs";
  }
  const bool has_system_priority =
      pod.priority_class == "system-node-critical" || pod.priority_class == "system-cluster-critical";
  if (has_system_priority && std::ranges::count(rules.system_namespaces, pod.name.ns) != 0)
    return "it has a system priority";
  if (pod.is_named_nodeledger && pod.name.ns == rules.own_namespace) return "it is nodeledger's own";
  if (!entry.effective) return "its requests are unknown";
  if (entry.runs_outside_its_cgroup) return "its containers run outside its cgroup";
  return "";
}

}  // namespace nodeledger
