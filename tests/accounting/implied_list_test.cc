#include "accounting/kubelet/implied_list.h"

#include "helpers/dice.h"
#include "helpers/node.h"

namespace nodeledger {
namespace {

Pod Unstarted(const std::string& name) {
  Pod pod = RunningPod(name);
  pod.phase = Phase::kPending;
  return pod;
}

void PinMemory(Snapshot& node, const std::string& uid, const std::string& container = "main") {
  node.kubelet.memory_checkpoint->pods[uid][container].memory = {{kMemory, kGi, {1}}};
  node.kubelet.memory_checkpoint->given_to_pods[{1, kMemory}] += kGi;
}

// Gives the pod one CPU and 1Gi, in every source.
void AdmitWholly(Snapshot& node, const Pod& pod, int cpu) {
  AddPod(node, pod);
  Checkpoint(node, pod.uid, {cpu});
  PinMemory(node, pod.uid);
  node.kubelet.pod_resources->pods.push_back({pod.name, {{"main", {{cpu}, {{kMemory, kGi, {1}}}}}}});
}

Snapshot WithOnePod(const Pod& pod = RunningPod("a")) {
  Snapshot node = EmptyNode();
  AdmitWholly(node, pod, 4);
  return node;
}

Snapshot WithoutList(Snapshot node) {
  node.kubelet.pod_resources->pods.clear();
  node.kubelet.list_was_skipped = true;
  return node;
}

bool ImpliesList(Snapshot node) { return Scans().At(0s, std::move(node)).scan->holdings.is_list_implied; }

TEST(ImpliedList, HoldsIfTheSourcesAgree) {
  Snapshot node = WithOnePod();
  AddPod(node, Unstarted("unknown-to-the-kubelet"));
  EXPECT_TRUE(ImpliesList(node));
  EXPECT_TRUE(ImpliesList(WithoutList(node)));
}

TEST(ImpliedList, FailsIfListShowsMoreOrLess) {
  const auto implies_after = [](const auto& change) {
    Snapshot node = WithOnePod();
    change(node);
    return ImpliesList(node);
  };
  EXPECT_FALSE(implies_after([](Snapshot& node) {
    node.kubelet.pod_resources->pods[0].allocation["main"].cpus = {4, 5};
  }));
  EXPECT_FALSE(implies_after([](Snapshot& node) { Checkpoint(node, "a", {4, 5}); }));
  EXPECT_FALSE(implies_after([](Snapshot& node) { List(node, "static-without-mirror", {}); }));
  EXPECT_FALSE(implies_after([](Snapshot& node) { AddPod(node, RunningPod("not-listed")); }));
  EXPECT_FALSE(implies_after([](Snapshot& node) { Checkpoint(node, "not-cached", {6}); }));
}

TEST(ImpliedList, FailsIfASourceIsInDoubt) {
  std::vector<Snapshot> nodes(5, WithOnePod());
  nodes[0].pods = Failure{"forbidden"};
  nodes[1].kubelet.device_checkpoint = Failure{"unreadable"};
  nodes[2].kubelet.checkpoint_errors = {"unreadable"};
  nodes[3].kubelet.just_restarted = true;
  nodes[4].kubelet.pod_resources = Failure{"down"};
  for (const Snapshot& node : nodes) EXPECT_FALSE(ImpliesList(node));
}

TEST(ImpliedList, CpusWithoutMemoryAreATearOnlyUntilListConfirmsThem) {
  Snapshot node = EmptyNode();
  AddPod(node, Unstarted("a"));
  Checkpoint(node, "a", {4});
  List(node, "a", {4});
  EXPECT_TRUE(Scans().At(0s, WithoutList(node)).scan->holdings.history.torn_since);
  EXPECT_TRUE(ImpliesList(WithoutList(node)));
  EXPECT_FALSE(Scans().At(0s, node).scan->holdings.history.torn_since);
  EXPECT_FALSE(ImpliesList(node));
}

TEST(ImpliedList, AnUnknownPodIsNotFreedWithoutList) {
  Snapshot node = EmptyNode();
  Checkpoint(node, "static", {4});
  PinMemory(node, "static");
  node.kubelet.unchanged_for = 1min;
  EXPECT_TRUE(Scans().At(0s, node).scan->holdings.cpus.empty());
  EXPECT_EQ(Scans().At(0s, WithoutList(node)).scan->holdings.cpus, CpuSet{4});
  EXPECT_FALSE(ImpliesList(WithoutList(node)));
}

TEST(ImpliedList, OnlyPodsThatAreNewToTheKubeletMayJoin) {
  const auto shared = [](const Pod& pod) { return std::make_shared<const Pod>(pod); };
  const PodList before = {shared(RunningPod("a")), shared(Unstarted("b"))};
  Pod admitted = Unstarted("c");
  admitted.start_time = WallTime();
  Pod mirror = Unstarted("c");
  mirror.static_uid = "hash";
  EXPECT_TRUE(HasOnlyGainedUnstartedPods(before, before));
  EXPECT_TRUE(HasOnlyGainedUnstartedPods(before, {before[0], shared(Unstarted("c")), before[1]}));
  EXPECT_FALSE(HasOnlyGainedUnstartedPods(before, {before[0], before[1], shared(admitted)}));
  EXPECT_FALSE(HasOnlyGainedUnstartedPods(before, {before[0], before[1], shared(mirror)}));
  EXPECT_FALSE(HasOnlyGainedUnstartedPods(before, {shared(RunningPod("a")), before[1]}));
  EXPECT_FALSE(HasOnlyGainedUnstartedPods(before, {before[0]}));
}

// Each pod has one CPU, and is new, running or ended. Some also keep a CPU for an init container.
Snapshot NodeOfAnyPods(Dice& dice) {
  Snapshot node = EmptyNode();
  for (int cpu = 1; cpu <= 3; ++cpu) {
    Pod pod = RunningPod("pod-" + std::to_string(cpu));
    pod.phase = std::array{Phase::kPending, Phase::kRunning, Phase::kSucceeded}.at(dice.Between(0, 2));
    const bool has_init = dice.OneIn(3);
    if (has_init) pod.containers.insert(pod.containers.begin(), {.name = "init", .role = Container::Role::kInit});
    AdmitWholly(node, pod, cpu);
    if (HasEnded(pod.phase) && dice.OneIn(2)) node.kubelet.pod_resources->pods.pop_back();
    if (!has_init) continue;
    node.kubelet.cpu_checkpoint->pods[pod.uid]["init"].cpus = {cpu + 3};
    node.kubelet.cpu_checkpoint->default_cpus = node.kubelet.cpu_checkpoint->default_cpus - CpuSet{cpu + 3};
    PinMemory(node, pod.uid, "init");
  }
  return node;
}

TEST(ImpliedList, AnAdmissionGivesTheSameLedgerWithAndWithoutList) {
  Dice dice(1);
  for (int trial = 0; trial < 200; ++trial) {
    Snapshot node = NodeOfAnyPods(dice);
    Scans asking;
    ASSERT_TRUE(asking.At(0s, node).scan->holdings.is_list_implied) << trial;
    Scans skipping;
    skipping.At(0s, node);
    AdmitWholly(node, Unstarted("new"), 7);
    const ZoneLedger& asked = *asking.At(1s, node).scan;
    const ZoneLedger& implied = *skipping.At(1s, WithoutList(node)).scan;
    EXPECT_TRUE(implied.holdings.cpus.Contains(7));
    EXPECT_EQ(implied.holdings.cpus, asked.holdings.cpus) << trial;
    EXPECT_EQ(implied.holdings.memory, asked.holdings.memory) << trial;
    EXPECT_EQ(implied.findings, asked.findings) << trial;
    EXPECT_FALSE(implied.holdings.unsettled) << trial;
  }
}

}  // namespace
}  // namespace nodeledger
