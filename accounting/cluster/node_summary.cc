#include "accounting/cluster/node_summary.h"

#include <algorithm>

#include "accounting/kubelet/pinning.h"
#include "accounting/pods/pod_cost.h"

namespace nodeledger {
namespace {

constexpr std::size_t kMostFindingsPublished = 16;
constexpr std::size_t kLongestFindingPublished = 400;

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

std::set<std::string> PartlyUnhealthy(const Snapshot& snapshot, const Devices& held) {
  if (!snapshot.node) return {};
  const Devices& healthy = snapshot.kubelet.pod_resources->allocatable->devices;
  std::set<std::string> resources;
  for (const auto& unhealthy : snapshot.node->unhealthy_devices) {
    const auto is_one_of_them = [&](const auto& device) {
      return device.first.resource == unhealthy.name && !healthy.contains(device.first);
    };
    if (Quantity::Units(std::ranges::count_if(held, is_one_of_them)) < unhealthy.amount)
      resources.insert(unhealthy.name);
  }
  return resources;
}

MemoryByZone WhereOverpromised(const Ledger& ledger) {
  MemoryByZone really_free;
  for (const auto& [key, free] : ledger.really_free) {
    if (free.is_overpromised && free.bytes) really_free[key] = *free.bytes;
  }
  return really_free;
}

Result<ManagerSummary> SummarizeManagers(const Ledger& ledger) {
  const Snapshot& snapshot = ledger.snapshot();
  if (!ledger.scan->soundness) return ledger.scan->soundness.failure();
  const Allocation& allocatable = *snapshot.kubelet.pod_resources->allocatable;
  const Holdings& held = ledger.scan->holdings;
  const auto unreadable = std::ranges::find(ledger.findings, "checkpoint-unreadable", &Finding::code);
  return ManagerSummary{.topology = *snapshot.topology,
                        .config = snapshot.kubelet.config,
                        .active = *ledger.scan->managers,
                        .allocatable_cpus = allocatable.cpus,
                        .held_cpus = held.cpus,
                        .allocatable_memory = SingleZoneTotals(allocatable.memory),
                        .held_memory = held.memory,
                        .memory_groups = MemoryGroupsOf(ledger),
                        .devices = snapshot.kubelet.pod_resources->allocatable.Pools(held.devices),
                        .completeness = unreadable == ledger.findings.end() ? Status() : Failure{unreadable->message},
                        .partly_unhealthy = PartlyUnhealthy(snapshot, held.devices),
                        .really_free = WhereOverpromised(ledger)};
}

// In the order of the pod's containers, which is the order of admission.
std::vector<ContainerGrant> GrantsOf(const PodEntry& entry) {
  std::vector<ContainerGrant> grants;
  for (const auto& [name, held] : entry.held) {
    if (held.empty()) continue;
    ContainerGrant& grant =
        grants.emplace_back(ContainerGrant{.container = name, .cpus = held.cpus, .memory = held.memory});
    grant.is_init = entry.pod != nullptr && IsInitContainer(*entry.pod, name);
    for (const auto& [device, zones] : held.devices) ++grant.devices[{device.resource, zones}];
  }
  if (entry.pod == nullptr) return grants;
  std::ranges::stable_sort(grants, {}, [&entry](const ContainerGrant& grant) {
    return std::ranges::find(entry.pod->containers, grant.container, &Container::name);
  });
  return grants;
}

}  // namespace

std::optional<PodName> PodSummary::Name() const {
  const std::size_t slash = label.find('/');
  if (slash == std::string::npos) return std::nullopt;
  return PodName{label.substr(0, slash), label.substr(slash + 1)};
}

CpuSet PodSummary::Cpus() const {
  CpuSet cpus;
  for (const ContainerGrant& grant : grants) cpus |= grant.cpus;
  return cpus;
}

ResourceList PodSummary::Granted() const {
  ResourceList running;
  ResourceList init_peak;
  for (const ContainerGrant& grant : grants) {
    if (grant.container == kPodLevelPool) continue;
    ResourceList own;
    if (!grant.cpus.empty()) own[kCpu] = Quantity::Count(grant.cpus.size());
    for (const MemoryBlock& block : grant.memory) own[block.type] += Quantity::Bytes(block.bytes);
    for (const auto& [kind, count] : grant.devices) own[kind.first] += Quantity::Count(count);
    if (grant.is_init) {
      init_peak.RaiseTo(own);
    } else {
      running += own;
    }
  }
  running.RaiseTo(init_peak);
  return running;
}

KubeletRules NodeSummary::Rules() const {
  return RulesOf(kubelet_version, managers && managers->config ? managers->config->feature_gates : FeatureGates());
}

Managers NodeSummary::ActiveManagers() const {
  Managers active = managers->active;
  if (managers->config) active.pod_level = PodLevelPinningOf(Rules(), *managers->config);
  return active;
}

std::optional<Quantity> UseOfExclusiveCpus(const PodEntry& pod) {
  if (pod.exclusive_cpus.value_or(CpuSet()).empty()) return std::nullopt;
  std::optional<Quantity> use = pod.measured.use.cpu;
  for (const ContainerEntry& container : pod.containers) {
    if (use && container.exclusive_cpus.empty()) use = Remainder(*use, container.measured.use.cpu.value_or(Quantity()));
  }
  return use;
}

NodeSummary Summarize(const Ledger& ledger, const std::function<std::optional<Quantity>(const PodEntry&)>& peak_use) {
  const Snapshot& snapshot = ledger.snapshot();
  Status total = snapshot.node.status();
  total.Update(snapshot.pods.status());
  NodeSummary summary{.kubelet_version = snapshot.node ? snapshot.node->kubelet_version : std::nullopt,
                      .managers = SummarizeManagers(ledger),
                      .allocatable = total ? Result(snapshot.node->allocatable) : total.failure(),
                      .findings = ledger.findings};
  summary.dra = ledger.devices ? Result(DraSummary{ledger.devices->figures, ledger.measurements->dra->pci_zones})
                               : ledger.devices.failure();
  for (const PodEntry& entry : ledger.pods) {
    PodSummary& pod = summary.pods.emplace_back(PodSummary{.label = entry.Label(),
                                                           .grants = GrantsOf(entry),
                                                           .unlisted_cpus = entry.unlisted_cpus,
                                                           .kept_cpus = entry.kept_cpus,
                                                           .may_have_ended = entry.may_have_ended,
                                                           .noisy_cpus = entry.noisy_cpus});
    if (entry.effective && !HasEnded(entry.pod->phase)) pod.requests = NodeRequests(*entry.pod);
    if (pod.requests && !entry.pod->claims.empty() && entry.claimed.completeness) pod.claimed = entry.claimed.held;
    if (const std::optional<Quantity> peak = peak_use(entry)) {
      const Int128 running = (pod.Cpus() - pod.kept_cpus).size();
      pod.idle_cpus = running - std::min(running, Remainder(*peak, kIdleUse).StepsOf(Quantity::Units(1)));
    }
  }
  return summary;
}

NodeSummary Summarize(const Ledger& ledger) { return Summarize(ledger, UseOfExclusiveCpus); }

void Abridge(NodeSummary& summary) {
  ResourceList& others = summary.other_requests;
  for (const PodSummary& pod : summary.pods) {
    if (pod.HoldsSomething() || !pod.requests) continue;
    others[kPodSlots] += Quantity::Units(1);
    for (const auto& [name, amount] : *pod.requests) {
      // Anyone who can bind a pod to the node can invent resources, which would make the object grow.
      if (summary.allocatable && summary.allocatable->Find(name)) AddOrKeepLarger(others[name], amount);
    }
  }
  std::erase_if(summary.pods, [](const PodSummary& pod) { return !pod.HoldsSomething(); });
  if (summary.findings.size() > kMostFindingsPublished) {
    summary.omitted_findings += summary.findings.size() - kMostFindingsPublished;
    summary.findings.erase(summary.findings.begin() + kMostFindingsPublished, summary.findings.end());
  }
  for (Finding& finding : summary.findings)
    finding.message.resize(std::min(finding.message.size(), kLongestFindingPublished));
}

}  // namespace nodeledger
