#include "accounting/cluster/cluster_fit.h"
#include "helpers/dice.h"
#include "helpers/node.h"
#include "reporters/state/wire.h"

namespace nodeledger {
namespace {

constexpr const char* kHuge = "hugepages-1Gi";

// Zone 0 also has ten huge pages.
class MemoryNode {
 public:
  MemoryNode() {
    snapshot.topology->nodes[0].hugepages[kGi] = 10;
    Allocation allocatable = *snapshot.kubelet.pod_resources->allocatable;
    allocatable.memory.push_back({kHuge, 10 * kGi, {0}});
    snapshot.kubelet.pod_resources->allocatable = allocatable;
    snapshot.node = Node{"node", "", {{kCpu, Q("7")}, {kMemory, Q("16Gi")}, {kHuge, Q("10Gi")}, {kPodSlots, Q("110")}}};
    kernel.free_memory = {{{0, kMemory}, 9 * kGi}, {{1, kMemory}, 9 * kGi}, {{0, kHuge}, 10 * kGi}};
  }

  CgroupSample& Add(const std::string& name, const std::vector<MemoryBlock>& grants = {}) {
    AddPod(snapshot, RunningPod(name));
    snapshot.kubelet.pod_resources->pods.push_back({{"default", name}, {{"main", {.memory = grants}}}});
    snapshot.kubelet.memory_checkpoint->pods[name]["main"].memory = grants;
    for (const MemoryBlock& grant : grants)
      snapshot.kubelet.memory_checkpoint->given_to_pods[{*grant.zones.begin(), grant.type}] += grant.bytes;
    return pass.pods[name].total = {.anonymous_by_zone = {{{0, 0}, {1, 0}}}, .hugepages = {{kHuge, 0}}};
  }

  static void TouchHugePages(CgroupSample& cgroup, std::uint64_t pages) {
    cgroup.hugepages[kHuge] = cgroup.hugepages_by_zone[kHuge][0] = pages * kGi;
  }

  [[nodiscard]] Ledger Build() const {
    return BuildLedger({snapshot,
                        {.usage = UsageWindow{.later = std::make_shared<CgroupPass>(pass)},
                         .kernel = std::make_shared<KernelFigures>(kernel)}});
  }

  Snapshot snapshot = EmptyNode();
  CgroupPass pass;
  KernelFigures kernel{.survey = HostSurvey()};
};

MemoryNode WithTakenHugePages() {
  MemoryNode node;
  MemoryNode::TouchHugePages(node.Add("pinned", {{kHuge, 4 * kGi, {0}}}), 1);
  MemoryNode::TouchHugePages(node.Add("burstable"), 5);
  node.kernel.free_memory[{0, kHuge}] = 4 * kGi;
  return node;
}

TEST(ReallyFree, TheBooksSaySixTheKernelFourAndOneIsRight) {
  const Ledger ledger = WithTakenHugePages().Build();
  EXPECT_EQ(ledger.zones[0].resources.at(kHuge).available, Q("6Gi"));
  EXPECT_EQ(*ledger.ReallyFreeIn(0, kHuge), Q("1Gi"));
  ASSERT_THAT(CodesOf(ledger.findings), ElementsAre("hugepages-overpromised"));
  EXPECT_EQ(ledger.findings[0].message,
            "zone 0 has 6Gi of hugepages-1Gi available, but only 1Gi is really free: Pod/default/burstable has 5Gi");
}

TEST(ReallyFree, AnOlderKernelCountsHugePagesWithoutTheirZone) {
  MemoryNode node = WithTakenHugePages();
  for (auto& [uid, pod] : node.pass.pods) pod.total.hugepages_by_zone.clear();
  const Ledger ledger = node.Build();
  EXPECT_EQ(*ledger.ReallyFreeIn(0, kHuge), Q("1Gi"));
  EXPECT_THAT(ledger.findings.at(0).message, HasSubstr("Pod/default/burstable, in some zone, has 5Gi"));
}

TEST(ReallyFree, AnonymousAndSharedMemoryIsTouchedAndTheFileCacheIsNot) {
  MemoryNode node;
  CgroupSample& cgroup = node.Add("pinned", {{kMemory, 4 * kGi, {1}}});
  cgroup.anonymous_by_zone = {{1, kGi}};
  cgroup.shmem_by_zone = {{1, kGi}};
  cgroup.memory_by_zone = {{1, 4 * kGi}};
  EXPECT_EQ(*node.Build().ReallyFreeIn(1, kMemory), Q("7Gi"));
  node.pass.pods.clear();
  EXPECT_EQ(*node.Build().ReallyFreeIn(1, kMemory), Q("5Gi"));
}

TEST(ReallyFree, IsUnknownOnlyWhereAGrantsUseIs) {
  MemoryNode node;
  node.Add("pinned", {{kMemory, 4 * kGi, {1}}}).anonymous_by_zone.reset();
  const Ledger ledger = node.Build();
  EXPECT_THAT(ledger.ReallyFreeIn(1, kMemory).error(), HasSubstr("does not show"));
  EXPECT_EQ(*ledger.ReallyFreeIn(0, kMemory), Q("9Gi"));
  EXPECT_THAT(ledger.findings, IsEmpty());
}

TEST(ReallyFree, IsTheKernelsFigureWithoutAKubeletAndUnknownWithASilentOne) {
  MemoryNode node;
  node.snapshot.kubelet = {};
  EXPECT_THAT(node.Build().ReallyFreeIn(0, kMemory).error(), HasSubstr("granted is unknown"));
  node.snapshot.pods_with_cgroups = Failure{"no kubepods cgroup"};
  EXPECT_EQ(*node.Build().ReallyFreeIn(0, kMemory), Q("9Gi"));
}

TEST(ReallyFree, SeededGrantsTakeOffJustWhatIsUntouched) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    MemoryNode node;
    Quantity expected = Q("18Gi");
    for (int pod = dice.Between(0, 4); pod > 0; --pod) {
      const ZoneSet zones = dice.OneIn(3) ? ZoneSet{0, 1} : ZoneSet{dice.Between(0, 1)};
      const std::uint64_t granted = dice.Between(1, 1 << 30);
      CgroupSample& cgroup = node.Add("pod" + std::to_string(pod), {{kMemory, granted, zones}});
      std::uint64_t touched = 0;
      for (const int zone : {0, 1}) {
        const std::uint64_t bytes = (*cgroup.anonymous_by_zone)[zone] = dice.Between(0, 1 << 29);
        touched += zones.Contains(zone) ? bytes : 0;
      }
      expected -= Quantity::Bytes(granted - std::min(granted, touched));
    }
    const Ledger ledger = node.Build();
    EXPECT_EQ(*ledger.ReallyFreeIn(0, kMemory) + *ledger.ReallyFreeIn(1, kMemory), expected) << seed;
  }
}

TEST(Overpromised, ASmallGapIsNoFindingAndALargeOneNamesPodsAndServices) {
  MemoryNode node;
  node.kernel.free_memory[{1, kMemory}] = 15 * kGi / 2;
  EXPECT_THAT(node.Build().findings, IsEmpty());
  node.kernel.free_memory[{1, kMemory}] = 2 * kGi;
  node.Add("burstable").anonymous_by_zone = {{0, 5 * kGi}, {1, 2 * kGi}};
  node.kernel.survey->cgroups["/system.slice/db.service"].memory = {{{1, kMemory}, 3 * kGi}};
  EXPECT_EQ(node.Build().findings.at(0).message,
            "zone 1 has 8Gi of memory available, but only 2Gi is really free: /system.slice/db.service has 3Gi, "
            "Pod/default/burstable has 2Gi, the kernel has 1Gi");
}

TEST(Overpromised, WithoutTheMemoryManagerNothingIsPromised) {
  MemoryNode node;
  Allocatable& allocatable = node.snapshot.kubelet.pod_resources->allocatable;
  allocatable = Allocation{.cpus = allocatable->cpus};
  node.snapshot.kubelet.memory_checkpoint->is_static = false;
  node.kernel.free_memory[{1, kMemory}] = kGi;
  const Ledger ledger = node.Build();
  EXPECT_EQ(*ledger.ReallyFreeIn(1, kMemory), Q("1Gi"));
  EXPECT_THAT(ledger.findings, IsEmpty());
}

TEST(Overpromised, FitStillSaysYesButWarnsAlsoFromThePublishedState) {
  const Ledger ledger = WithTakenHugePages().Build();
  const JsonDocument state = JsonDocument::Parse(NodeStateSpec({Summarize(ledger), {}, 60s}).Compact());
  std::vector<ClusterNode> nodes = {NodeOfHost(ledger)};
  nodes[0].summary = DecodeNodeStateSpec(state.root()).summary;
  const auto warnings = [&nodes](const char* pages, Qos qos) {
    const ResourceList amounts = {{kCpu, Q("1")}, {kMemory, Q("1Gi")}, {kHuge, Q(pages)}};
    Pod pod = RunningPod("new", {amounts, amounts});
    pod.qos = qos;
    const ClusterFit fit = FitInCluster(nodes, {}, pod, {}, {});
    EXPECT_TRUE(fit.fit.Fits());
    return fit.nodes[0].warnings;
  };
  EXPECT_THAT(warnings("0", Qos::kGuaranteed), IsEmpty());
  EXPECT_THAT(warnings("1Gi", Qos::kGuaranteed), ElementsAre(HasSubstr("enough for 1 at most")));
  EXPECT_THAT(
      warnings("2Gi", Qos::kGuaranteed),
      ElementsAre("it would be admitted, but may fail: it needs 2Gi of hugepages-1Gi in zone 0, where only 1Gi is "
                  "really free"));
  EXPECT_THAT(warnings("2Gi", Qos::kBurstable), ElementsAre(HasSubstr("in zone 0-1, where only 1Gi")));
}

}  // namespace
}  // namespace nodeledger
