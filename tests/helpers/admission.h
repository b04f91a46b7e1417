#pragma once

// Made-up nodes and pods for the model of the kubelet's admission.

#include <fmt/format.h>

#include "accounting/kubelet/admission/admit.h"
#include "accounting/kubelet/pinning.h"
#include "helpers/node.h"

namespace nodeledger {

inline constexpr const char* kNic = "example.com/nic";

// Both managers are static.
inline AdmissionState NodeWith(const Topology& topology, KubeletConfig config, const char* version,
                               const Allocation& allocatable, const ResourceList& total) {
  const KubeletRules rules = RulesOf(KubeletVersion::Parse(version), config.feature_gates);
  const Managers active{true, true, PodLevelPinningOf(rules, config)};
  return {.managers = ManagerState{topology, std::move(config), rules, active, allocatable},
          .allocatable = total,
          .rules = rules};
}

// Each zone has 8Gi, and two caches of two cores of two threads. CPUs 0 and 1 are reserved. A socket has two zones, and
// those of the last socket are closest.
inline AdmissionState LargeNode(KubeletConfig config, int zones, const char* version = "") {
  const auto cpus = [](int first, int count) { return *CpuSet::Parse(fmt::format("{}-{}", first, first + count - 1)); };
  Topology topology{.online = cpus(0, zones * 8)};
  Allocation allocatable{topology.online - CpuSet{0, 1}};
  for (int cpu = 0; cpu < zones * 8; cpu += 2) {
    topology.cores.push_back(cpus(cpu, 2));
    if (cpu % 4 == 0) topology.caches.push_back(cpus(cpu, 4));
    if (cpu % 16 == 0) topology.sockets.push_back(cpus(cpu, 16));
  }
  for (int id = 0; id < zones; ++id) {
    NumaNode& zone = topology.nodes.emplace_back(NumaNode{id, cpus(id * 8, 8), 8 * kGi});
    for (int other = 0; other < zones; ++other) zone.distances[other] = 32;
    zone.distances[id % 2 == 0 ? id + 1 : id - 1] = id >= zones - 2 ? 12 : 16;
    zone.distances[id] = 10;
    allocatable.memory.push_back({kMemory, 8 * kGi, {id}});
  }
  return NodeWith(topology, std::move(config), version, allocatable,
                  {{kCpu, Quantity::Count(allocatable.cpus.size())}, {kMemory, Q("8Gi") * zones}, {"pods", Q("110")}});
}

inline Container Asking(const char* cpu, const char* memory = "1Gi", const char* nics = nullptr) {
  ResourceList amounts{{kCpu, Q(cpu)}, {kMemory, Q(memory)}};
  if (nics != nullptr) amounts[kNic] = Q(nics);
  return {.spec = {amounts, amounts}};
}

inline Container AsInit(Container container) {
  container.role = Container::Role::kInit;
  return container;
}

inline Container AsSidecar(Container container) {
  container.role = Container::Role::kSidecar;
  return container;
}

inline Pod GuaranteedPod(std::vector<Container> containers) {
  for (std::size_t i = 0; i < containers.size(); ++i) containers[i].name = "c" + std::to_string(i);
  return {.name = {"default", "new"}, .qos = Qos::kGuaranteed, .containers = std::move(containers)};
}

// For each container its CPUs and, after @, the zones of its memory. Else why there is no placement.
inline std::string Outcome(const Fit& fit) {
  if (fit.verdict == Fit::Verdict::kUnknown) return "unknown";
  if (fit.verdict == Fit::Verdict::kRefused) return fit.refused_by == Fit::RefusedBy::kManagers ? "managers" : "total";
  std::vector<std::string> parts;
  for (const auto& [name, given] : fit.placement)
    parts.push_back(given.cpus.ToString() + '@' + (given.memory.empty() ? "" : given.memory[0].zones.ToString()));
  return fmt::format("{}", fmt::join(parts, " "));
}

// Admits one pod after another, and gives each one's outcome.
inline std::vector<std::string> AdmitInTurn(AdmissionState node, const std::vector<std::vector<Container>>& pods) {
  std::vector<std::string> outcomes;
  outcomes.reserve(pods.size());
  for (const std::vector<Container>& containers : pods)
    outcomes.push_back(Outcome(Admit(node, GuaranteedPod(containers), Audience::Operator())));
  return outcomes;
}

}  // namespace nodeledger
