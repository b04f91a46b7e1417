#pragma once

// What a node says about itself: the content of its NodeState object. Every answer about where a pod fits starts from
// this, whether the node is this machine, a capture, or known only through the API server.

#include <functional>

#include "accounting/ledger.h"

namespace nodeledger {

struct ManagerSummary {
  Topology topology;
  Result<KubeletConfig> config;
  Managers active;
  CpuSet allocatable_cpus;
  CpuSet held_cpus;
  MemoryByZone allocatable_memory;
  MemoryByZone held_memory;
  std::map<int, ZoneSet> memory_groups;
  std::map<DeviceKind, DevicePool> devices;
  Status completeness;                     // fails if something may be held that the rest does not show
  std::set<std::string> partly_unhealthy;  // see ManagerState
  MemoryByZone really_free;                // only where a finding says that the kubelet promises more
};

// What one container holds exclusively.
struct ContainerGrant {
  std::string container;
  bool is_init = false;  // false for a sidecar
  CpuSet cpus;
  std::vector<MemoryBlock> memory;
  std::map<DeviceKind, std::size_t> devices;
};

struct PodSummary {
  std::string label;  // namespace/name, or the UID of a pod whose name is unknown
  std::vector<ContainerGrant> grants;
  std::optional<ResourceList> requests;  // empty if the pod has ended, or its spec is unknown
  CpuSet unlisted_cpus;
  CpuSet kept_cpus;
  std::optional<std::size_t> idle_cpus;  // empty if its use is not measured
  bool may_have_ended = false;
  std::optional<dra::Holdings> claimed;  // empty if the pod has no claims, or they are unknown
  CpuSet noisy_cpus;

  [[nodiscard]] std::optional<PodName> Name() const;
  [[nodiscard]] bool HoldsSomething() const { return !grants.empty() || claimed; }
  [[nodiscard]] CpuSet Cpus() const;
  // What the grants come to as requests, by the rule for init containers.
  [[nodiscard]] ResourceList Granted() const;
};

struct DraSummary {
  dra::NodeFigures figures;
  dra::PciZones pci_zones;
};

struct NodeSummary {
  std::optional<KubeletVersion> kubelet_version;
  Result<ManagerSummary> managers;
  Result<ResourceList> allocatable;  // the Node's; also fails if the node's pods are unknown
  std::vector<PodSummary> pods;
  ResourceList other_requests;  // of the pods that are not in `pods`, with "pods" as their number
  Findings findings;
  std::size_t omitted_findings = 0;
  Result<DraSummary> dra;

  [[nodiscard]] KubeletRules Rules() const;
  // `managers` must be known.
  [[nodiscard]] Managers ActiveManagers() const;
};

// Lists every pod. `peak_use` gives the most CPU that a pod has lately used on its exclusive CPUs.
NodeSummary Summarize(const Ledger& ledger, const std::function<std::optional<Quantity>(const PodEntry&)>& peak_use);
// Goes by the use in the ledger's own window.
NodeSummary Summarize(const Ledger& ledger);

// What a pod used in the ledger's window on its exclusive CPUs. Empty if unknown.
std::optional<Quantity> UseOfExclusiveCpus(const PodEntry& pod);

// A CPU that does no more work than this is idle.
inline constexpr Quantity kIdleUse = Quantity::Millis(50);
inline bool IsIdle(Quantity use) { return use <= kIdleUse; }

// Makes the summary small enough to publish: only pods that hold something stay listed, and only the first findings.
void Abridge(NodeSummary& summary);

}  // namespace nodeledger
