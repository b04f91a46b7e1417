#include "reporters/cures.h"

#include <map>

#include "quotas/systems.h"

namespace nodeledger {

std::string_view CureOf(std::string_view code) {
  static const std::map<std::string_view, std::string_view> kCures = {
      {"ambiguous-binding", "let only one quota claim the namespace"},
      {"checkpoint-unreadable",
       "let the agent read the kubelet's folder, or restart the kubelet if the file is damaged"},
      {"children-exceed-parent", "lower the children's budgets, or raise the parent's"},
      {"children-min-exceeds-parent", "lower the children's min, or raise the parent's"},
      {"contradictory-topology", "update the firmware, or turn its NUMA tables off"},
      {"counter-jump", "nothing, unless it recurs; then update the kernel"},
      {"cpus-without-zone", "update the firmware, or reserve those CPUs for the system"},
      {"cpuset-mismatch", "stop whatever else changes cpusets, such as an NRI plugin, and restart the pod"},
      {"damaged-history", "restore the object from a backup, or delete all objects of its day or month"},
      {"device-interrupts",
       "move the interrupt, and ban the CPU in irqbalance; if the kernel refuses, boot with isolcpus=managed_irq"},
      {"device-unknown-zone", "update the device plugin, or the firmware that gives it the device's NUMA node"},
      {"dra-pool-incomplete", "check that the DRA driver runs on the node, and may write its ResourceSlices"},
      {"dra-pool-invalid", "update or restart the DRA driver"},
      {"duplicate-name", "rename or remove one of the two objects"},
      {"exceeds-ancestor", "lower the quota, or raise its ancestor"},
      {"foreign-quota-label", "add the pod's namespace to the quota, or remove the label"},
      {"foreign-work",
       "find the task with nodeledger trace, and keep it on the reserved CPUs, as with CPUAffinity= in systemd"},
      {"hugepages-overpromised",
       "make every pod that uses huge pages Guaranteed, and put the host's own in reservedMemory"},
      {"inert-key", "remove the key, or write it as the message says"},
      {"invalid-exemption", "set the annotation nodeledger.io/idle-by-design to true, or remove it"},
      {"invalid-object", "correct the field that the message names"},
      {"invalid-opt-in", "correct or remove the annotation nodeledger.io/enforce"},
      {"isolated-cpus-shared", "drop isolcpus and nohz_full for those CPUs, or run only pinned pods on the node"},
      {"kubelet-config-unknown",
       "with the chart, use your platform's values file or set kubelet.allowNodesProxy; on a host, pass "
       "--kubelet-config-uri"},
      {"leaked-cpus", "drain the node, delete the kubelet's cpu_manager_state, and restart the kubelet"},
      {"limit-mismatch", "stop whatever else writes the pod's cgroup, or restart the pod"},
      {"memory-overpromised",
       "move the unpinned pods away, or raise the zone's reservedMemory by what they and the host use"},
      {"min-exceeds-max", "lower min, or raise max"},
      {"mismatched-keys", "give min, max and the parent's max the same keys"},
      {"missing-max-key", "add the key to max"},
      {"missing-parent", "create the parent, or correct its name in the quota"},
      {"node-unknown", "check the node, and that its agent runs and may write its NodeState"},
      {"not-capped", "stop the other writer of the pod's cpu.max, or let the agent write that file"},
      {"not-enforcing", "remove the cause that the message names, or turn enforcement off"},
      {"overflow", "correct the absurdly large amount in the quota or in its pods"},
      {"overhead-exceeded", "raise overhead.podFixed in the RuntimeClass"},
      {"parent-cycle", "change the parent of one quota in the cycle"},
      {"phase-unknown", "give the agent a working connection to the API server"},
      {"pinned-throttled",
       "upgrade the kubelet to 1.33, which sets no quota on pinned pods, or set cpuCFSQuota to false"},
      {"remote-memory", "set the kubelet's memoryManagerPolicy to Static, and restart the pod"},
      {"restart-risk", "lower the init container's memory, or drain the node before the kubelet restarts"},
      {"shadow-difference", "compare the two figures with nodeledger zones before you switch"},
      {"softirq-load",
       "move the network's interrupts and its rps_cpus to the reserved CPUs, unless it is the pod's own traffic"},
      {"split-pod", "run nodeledger explain on the pod, which says what would align it"},
      {"stale-allocatable", "restart the kubelet"},
      {"stolen-time", "give the virtual machine dedicated CPUs"},
      {"unfit-parent", "correct the parent, or choose another one"},
      {"unknown-version", "upgrade nodeledger"},
      {"unlisted-cpus", "give the init container a fraction of a CPU, or no more CPUs than the app containers have"},
      {"unreadable-file", "correct the file, or render it as the message says"},
      {"unsound-quota", "ask whoever manages the quota to run nodeledger check"},
      {"used-drift", "nothing if it passes; if it lasts, check that the quota's controller runs"},
      {"would-bound", "turn the dry run off once the bounds look right"},
      {"would-refuse", "set the missing requests and limits, or add a LimitRange with defaults"},
      {"zone-not-published", "reduce the number of NUMA nodes in the firmware, if pinned pods need those zones"},
  };
  if (const SystemWarning* warning = FindSystemWarning(code)) return warning->cure;
  const auto cure = kCures.find(code);
  return cure == kCures.end() ? std::string_view() : cure->second;
}

}  // namespace nodeledger
