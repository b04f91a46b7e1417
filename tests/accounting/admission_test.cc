// Admission by policy, scope, option and kubelet version. The lab compares the same code with a real kubelet.
#include "helpers/admission.h"

namespace nodeledger {
namespace {

// Zone 0 has the CPUs 0-3, of which 0 is reserved. Zone 1 has 4-7 and one NIC. A core has two threads.
AdmissionState FreeNode(KubeletConfig config, const char* version = "") {
  Topology topology = TwoZones();
  topology.cores = {{0, 1}, {2, 3}, {4, 5}, {6, 7}};
  Allocation allocatable = *EmptyNode().kubelet.pod_resources->allocatable;
  allocatable.devices[{kNic, "nic-0"}] = {1};
  return NodeWith(topology, std::move(config), version, allocatable,
                  {{kCpu, Q("7")}, {kMemory, Q("16Gi")}, {"pods", Q("3")}, {kNic, Q("1")}});
}

TEST(Admission, FollowsThePolicyTheScopeTheOptionsAndTheVersion) {
  struct Case {
    const char* what;
    KubeletConfig config;
    std::vector<std::vector<Container>> pods;
    std::vector<std::string> outcomes;
    const char* version = "v1.34.3";
  };
  const KubeletConfig single{"single-numa-node"};
  const KubeletConfig as_one{"single-numa-node", "pod"};
  const KubeletConfig restricted{"restricted"};
  const KubeletConfig best_effort{"best-effort"};
  const KubeletConfig whole_cores{.topology_policy = "single-numa-node", .full_pcpus_only = true};
  const std::vector<Case> cases = {
      {"the lowest zone with room", single, {{Asking("2")}}, {"2-3@0"}},
      {"a zone's reserved CPU is not free", single, {{Asking("4")}}, {"4-7@1"}},
      {"more CPUs than a zone has", single, {{Asking("5")}}, {"managers"}},
      {"more memory than a zone has", single, {{Asking("1", "9Gi")}}, {"managers"}},
      {"a fraction is not pinned", single, {{Asking("1500m")}}, {"@0"}},
      {"a device draws the rest to its zone", single, {{Asking("2", "1Gi", "1")}}, {"4-5@1"}},
      {"containers may part", single, {{Asking("3"), Asking("3")}}, {"1-3@0 4-6@1"}},
      {"but not in the pod scope", as_one, {{Asking("3"), Asking("3")}}, {"managers"}},
      {"which adds them up", as_one, {{Asking("2"), Asking("2")}}, {"4-5@1 6-7@1"}},
      {"an init container's CPUs are reused", single, {{AsInit(Asking("4")), Asking("2")}}, {"4-7@1 4-5@1"}},
      {"and tie the pod to their zone", single, {{AsInit(Asking("1")), Asking("4")}}, {"managers"}},
      {"two zones if all need two", restricted, {{Asking("6", "9Gi")}}, {"2-7@0-1"}},
      {"but not if memory needs one", restricted, {{Asking("6")}}, {"managers"}},
      {"which best-effort lets pass", best_effort, {{Asking("6")}}, {"2-7@0-1"}},
      {"no policy aligns nothing", {}, {{Asking("4")}}, {"4-7@0"}},
      {"full-pcpus-only takes whole cores", whole_cores, {{Asking("2")}}, {"2-3@0"}},
      {"and no odd number", whole_cores, {{Asking("3")}}, {"managers"}},
      {"an option that is not modelled", {.unknown_cpu_options = {"align-by-die"}}, {{Asking("1")}}, {"unknown"}},
      {"the node's total counts shared CPUs", single, {{Asking("7500m")}}, {"total"}},
      {"CPUs stay taken", single, {{Asking("3")}, {Asking("3")}, {Asking("2", "1Mi")}}, {"1-3@0", "4-6@1", "managers"}},
      {"an init container's too",
       single,
       {{AsInit(Asking("4")), Asking("1")}, {Asking("1", "1Gi", "1")}},
       {"4-7@1 4@1", "managers"}},
      {"memory stays taken",
       single,
       {{Asking("1", "6Gi")}, {Asking("1", "6Gi")}, {Asking("1", "3Gi")}},
       {"1@0", "4@1", "managers"}},
      {"a device stays taken", single, {{Asking("1", "1Gi", "1")}, {Asking("1", "1Gi", "1")}}, {"4@1", "managers"}},
      {"requests stay taken", single, {{Asking("3500m")}, {Asking("3600m")}}, {"@0", "total"}},
      {"a group of zones is used only whole",
       restricted,
       {{Asking("6", "9Gi")}, {Asking("1")}},
       {"2-7@0-1", "managers"}},
      {"a zone in use joins no group",
       best_effort,
       {{Asking("1")}, {Asking("6", "9Gi")}},
       {"1@0", "managers"},
       "v1.32.0"},
      {"but it did before 1.32",
       best_effort,
       {{Asking("1")}, {Asking("6", "9Gi")}},
       {"1@0", "2-7@0-1"},
       "v1.31.4-eks-2d5f260"},
      {"1.23 prefers hints that name different zones", restricted, {{Asking("5")}}, {"1-5@0"}, "v1.23.6"},
      {"1.24 does not", restricted, {{Asking("5")}}, {"managers"}, "v1.24.0"},
      {"full-pcpus-only counts free cores",
       {.full_pcpus_only = true},
       {{AsInit(Asking("4")), Asking("4")}},
       {"managers"},
       "v1.27.0"},
      {"but not before 1.27",
       {.full_pcpus_only = true},
       {{AsInit(Asking("4")), Asking("4")}},
       {"4-7@0 4-7@0"},
       "v1.26.9"},
      {"a sidecar keeps its CPUs", single, {{AsSidecar(Asking("2")), Asking("2")}}, {"2-3@0 4-5@1"}, "v1.29.0"},
      {"but was an init container before", single, {{AsSidecar(Asking("2")), Asking("2")}}, {"2-3@0 2-3@0"}, "v1.28.9"},
      {"memory must be whole bytes", single, {{Asking("1", "1.1Gi")}, {Asking("1", "1.5Gi")}}, {"managers", "1@0"}},
      {"an unknown CPU option spares shared CPUs", {.unknown_cpu_options = {"new"}}, {{Asking("500m")}}, {"@0"}},
      {"an unknown topology option needs a policy", {.unknown_topology_options = {"new"}}, {{Asking("1")}}, {"1@0"}},
      {"and then counts",
       {.topology_policy = "restricted", .unknown_topology_options = {"new"}},
       {{Asking("500m")}},
       {"unknown"}},
      {"an unknown version is a new one", best_effort, {{Asking("1")}, {Asking("6", "9Gi")}}, {"1@0", "managers"}, ""},
  };
  for (const Case& each : cases)
    EXPECT_EQ(AdmitInTurn(FreeNode(each.config, each.version), each.pods), each.outcomes) << each.what;
}

TEST(Admission, WithoutTheManagersOnlyTheNodesTotalCanRefuse) {
  AdmissionState node = FreeNode({});
  node.managers = Failure{"the kubelet is down"};
  EXPECT_THAT(AdmitInTurn(node, {{Asking("1")}, {Asking("8")}}), ElementsAre("unknown", "total"));
}

TEST(Admission, ARefusalNamesAPodThatWasAdmittedBefore) {
  const Pod pod = GuaranteedPod({Asking("4")});
  const Replicas replicas = AdmitReplicas(FreeNode({"single-numa-node"}), pod, Audience::Operator());
  EXPECT_EQ(replicas.count, 1);
  EXPECT_THAT(replicas.next.reasons, testing::Contains(HasSubstr("default/new (4)")));
}

TEST(Admission, AnUnknownConfigurationLeavesOnlyPinnedPodsOpen) {
  AdmissionState node = FreeNode({});
  node.managers->completeness = Failure{"no configuration"};
  Pod pod = GuaranteedPod({Asking("1")});
  EXPECT_EQ(Outcome(Judge(node, pod, Audience::Operator())), "unknown");
  pod.qos = Qos::kBurstable;
  EXPECT_TRUE(Judge(node, pod, Audience::Operator()).Fits());
}

TEST(Admission, AnExtendedResourceThatTheNodeDoesNotListIsLeftToTheScheduler) {
  AdmissionState node = FreeNode({});
  Pod pod = GuaranteedPod({Asking("1")});
  pod.containers[0].spec.requests["example.com/share"] = Q("40");
  EXPECT_EQ(Outcome(Judge(node, pod, Audience::Operator())), "unknown");
  (*node.allocatable)["example.com/share"] = Q("0");
  EXPECT_EQ(Outcome(Judge(node, pod, Audience::Operator())), "total");
}

TEST(Admission, UnhealthyDevicesLeaveARequestOpenOnlyIfItSpansZones) {
  AdmissionState node = FreeNode({"restricted"});
  node.managers->allocatable.devices[{kNic, "nic-1"}] = {0};
  (*node.allocatable)[kNic] = Q("2");
  const auto verdict_on = [&node](const char* nics) {
    Pod pod = GuaranteedPod({Asking("1", "1Gi", nics)});
    pod.qos = Qos::kBurstable;
    return Judge(node, pod, Audience::Operator()).verdict;
  };
  EXPECT_EQ(verdict_on("2"), Fit::Verdict::kFits);
  node.managers->partly_unhealthy = {kNic};
  EXPECT_EQ(verdict_on("2"), Fit::Verdict::kUnknown);
  EXPECT_EQ(verdict_on("1"), Fit::Verdict::kFits);
}

TEST(Admission, PodLevelResourcesFollowTheVersionTheGateAndTheScope) {
  struct Case {
    const char* version;
    const char* scope;  // null without the pod-level managers
    const char* pod_cpus;
    std::vector<Container> containers;
    const char* outcome;  // the pool comes first
  };
  const std::vector<Case> cases = {
      {"v1.33.4", nullptr, "3", {Asking("2")}, "2-3@0"},
      {"v1.34.3", nullptr, "3", {Asking("2")}, "@"},
      {"v1.37.0", nullptr, "5", {Asking("2")}, "@"},
      {"v1.36.0", "container", "3", {Asking("2"), {}}, "2-3@0 @"},
      {"v1.36.0", "pod", "5", {Asking("2")}, "managers"},
      {"v1.36.0", "pod", "4", {Asking("2"), {}}, "4-7@1 4-5@1 @"},
      {"v1.36.0", "pod", "4", {AsInit(Asking("4")), AsSidecar(Asking("1")), Asking("2")}, "4-7@1 4-7@1 4@1 6-7@1"},
      {"v1.36.0", "pod", "2", {Asking("2"), {}}, "managers"},
      {"v1.36.0", "pod", "3", {Asking("1", "4Gi"), {}}, "managers"},
      {"v1.36.0", "pod", "2500m", {Asking("2"), {}}, "@0 @0 @"},
  };
  for (const Case& each : cases) {
    KubeletConfig config{"single-numa-node", each.scope == nullptr ? "pod" : each.scope};
    if (each.scope != nullptr) config.feature_gates["PodLevelResourceManagers"] = true;
    Pod pod = GuaranteedPod(each.containers);
    pod.pod_level = Asking(each.pod_cpus, "4Gi").spec;
    EXPECT_EQ(Outcome(Judge(FreeNode(config, each.version), pod, Audience::Operator())), each.outcome)
        << "case " << &each - cases.data();
  }
}

TEST(Admission, APodsPoolIsTakenWhole) {
  KubeletConfig config{"single-numa-node", "pod"};
  config.feature_gates["PodLevelResourceManagers"] = true;
  Pod pod = GuaranteedPod({Asking("1"), {}});
  pod.pod_level = Asking("3", "2Gi").spec;
  const Replicas replicas = AdmitReplicas(FreeNode(config, "v1.36.0"), pod, Audience::Operator());
  EXPECT_EQ(std::pair(replicas.count, replicas.next.refused_by), std::pair(std::size_t{2}, Fit::RefusedBy::kManagers));
}

TEST(Admission, EachOptionPicksItsOwnCpus) {
  struct Case {
    const char* policy;
    bool KubeletConfig::*option;
    std::vector<const char*> cpus;  // of one pod after another
    const char* last;
    const char* without;  // the same without the option
    const char* version = "v1.34.3";
  };
  const std::vector<Case> cases = {
      {"restricted", &KubeletConfig::prefer_closest_numa_nodes, {"10"}, "16-25@", "2-3,8-15@"},
      {"none", &KubeletConfig::distribute_cpus_across_numa, {"12"}, "8-13,16-21@", "2-5,8-15@"},
      {"single-numa-node", &KubeletConfig::distribute_cpus_across_cores, {"1", "2"}, "3-4@", "4-5@"},
      {"single-numa-node", &KubeletConfig::prefer_align_cpus_by_uncorecache, {"4"}, "4-7@", "2-5@"},
      {"single-numa-node", &KubeletConfig::prefer_align_cpus_by_uncorecache, {"3"}, "4-6@", "2-4@"},
      {"single-numa-node", &KubeletConfig::prefer_align_cpus_by_uncorecache, {"3"}, "2-4@", "2-4@", "v1.33.4"},
      {"restricted", &KubeletConfig::align_by_socket, {"7", "7", "7", "7"}, "23-29@", "managers"},
  };
  for (const Case& each : cases) {
    std::vector<std::vector<Container>> pods;
    for (const char* cpus : each.cpus)
      pods.push_back({Asking(cpus)});  // NOLINT(performance-inefficient-vector-operation)
    for (const bool is_on : {true, false}) {
      KubeletConfig config{each.policy};
      config.*each.option = is_on;
      AdmissionState node = LargeNode(config, 4, each.version);
      node.managers->active.memory = false;
      EXPECT_EQ(AdmitInTurn(node, pods).back(), is_on ? each.last : each.without) << "case " << &each - cases.data();
    }
  }
}

TEST(Admission, SixtyFourZonesTakeFewSteps) {
  for (const std::string& policy : kTopologyPolicies) {
    for (const char* cpus : {"4", "20", "250"}) {
      AdmissionState node = LargeNode({policy}, 64);
      node.managers->active.memory = policy != "best-effort";
      const char* memory = cpus == std::string("4") ? "1Gi" : "20Gi";
      const Fit fit = Judge(node, GuaranteedPod({Asking(cpus, memory)}), Audience::Operator());
      const bool is_refused = cpus == std::string("250") ? policy == "restricted" || policy == "single-numa-node"
                                                         : cpus == std::string("20") && policy == "single-numa-node";
      EXPECT_EQ(fit.verdict, is_refused ? Fit::Verdict::kRefused : Fit::Verdict::kFits) << policy << cpus;
      EXPECT_LT(fit.search_steps, 2'000'000) << policy << cpus;
    }
  }
}

TEST(Admission, ASearchThatNoKubeletWouldFinishIsGivenUp) {
  const Fit fit = Judge(LargeNode({"best-effort"}, 64), GuaranteedPod({Asking("20")}), Audience::Operator());
  EXPECT_EQ(fit.verdict, Fit::Verdict::kUnknown);
  EXPECT_THAT(fit.summary, HasSubstr("too many sets of zones"));
}

TEST(KubeletVersion, IsReadUpToItsPatchNumber) {
  EXPECT_EQ(KubeletVersion::Parse("v1.29.4+k3s1"), (KubeletVersion{1, 29, 4}));
  EXPECT_EQ(KubeletVersion::Parse("v1.34"), (KubeletVersion{1, 34}));
  for (const char* bad : {"", "v", "v1", "v1.", "1.29", "v1.x", "v-1.2", "v1.99999999999", "v1.2.x"})
    EXPECT_EQ(KubeletVersion::Parse(bad), std::nullopt) << bad;
}

TEST(KubeletRules, AGateCountsOnlyWhileItCanBeSet) {
  const auto has_sidecars = [](int minor, const FeatureGates& gates) {
    return RulesOf(KubeletVersion{1, minor}, gates).has_sidecars;
  };
  EXPECT_FALSE(has_sidecars(27, {{"SidecarContainers", true}}));
  EXPECT_TRUE(has_sidecars(28, {{"SidecarContainers", true}}));
  EXPECT_TRUE(has_sidecars(28, {{"AllAlpha", true}}));
  EXPECT_FALSE(has_sidecars(29, {{"AllBeta", false}}));
  EXPECT_TRUE(has_sidecars(29, {{"AllBeta", false}, {"SidecarContainers", true}}));
  EXPECT_TRUE(has_sidecars(33, {{"SidecarContainers", false}}));
}

TEST(KubeletRules, ABackportHoldsOnlyInItsOwnRelease) {
  std::vector<bool> holds;
  for (const char* version : {"v1.35.5", "v1.35.6", "v1.36.1", "v1.36.2", "v1.37.0", "v1.50.0"})
    holds.push_back(RulesOf(KubeletVersion::Parse(version)).hints_only_zones_with_devices);
  EXPECT_THAT(holds, ElementsAre(false, true, false, true, true, true));
}

}  // namespace
}  // namespace nodeledger
