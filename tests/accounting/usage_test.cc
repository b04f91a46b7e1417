#include "helpers/node.h"

namespace nodeledger {
namespace {

// A window of ten seconds over pod "a", with its container "c" and a sandbox.
class Usage : public testing::Test {
 protected:
  Usage() {
    for (CgroupPass* pass : {&before, &after}) {
      const CgroupSample idle{
          .inode = 1, .taken = Instant() + (pass == &after ? 10s : 0s), .cpu_time = 1s, .working_set = 0};
      pass->pods["a"] = {.total = idle, .children = {{"c", idle}, {"sandbox", idle}}};
      pass->ticks = std::map<std::string, ZoneTicks>{{"a", {}}};
    }
  }

  PodCgroup& later() { return after.pods["a"]; }
  void Burn(Duration in_container, Duration elsewhere = {}) {
    later().children["c"].cpu_time = 1s + in_container;
    later().total.cpu_time = 1s + in_container + elsewhere;
  }
  void Pin(const CpuSet& cpus) {
    Checkpoint(node, "a", cpus);
    List(node, "a", cpus);
    before.pods["a"].children["c"].cpus = later().children["c"].cpus = cpus;
  }
  const Ledger& Scan(Duration time = {}) {
    Snapshot now = node;
    AddPod(now, pod);
    now.pods_with_cgroups->insert("a");
    return scans.At(time, now,
                    {.usage = UsageWindow{std::make_shared<CgroupPass>(before), std::make_shared<CgroupPass>(after)}});
  }
  const PodEntry& Entry() { return Scan().pods.at(0); }
  ZoneUse ByZone() {
    const Ledger& ledger = Scan();
    return UseByZone(ledger.pods.at(0), ledger.zones);
  }
  Findings LastingFindings() {
    EXPECT_THAT(Scan(0s).findings, IsEmpty());
    return Scan(30s).findings;
  }

  Snapshot node = EmptyNode();
  Pod pod = RunningPod("a");
  CgroupPass before;
  CgroupPass after;
  Scans scans;
};

TEST_F(Usage, RateIsCpuTimeOverTheWindow) {
  Burn(5s);
  EXPECT_EQ(Entry().measured.use.cpu, Q("500m"));
}

TEST_F(Usage, ARecreatedCgroupHasNoRate) {
  Burn(5s);
  later().total.inode = 2;
  EXPECT_EQ(Entry().measured.use.cpu, std::nullopt);
}

TEST_F(Usage, ACounterThatFallsGivesNoRate) {
  later().total.cpu_time = 1ms;
  EXPECT_EQ(Entry().measured.use.cpu, std::nullopt);
  EXPECT_EQ(Scan().zones[0].shared_pool.used, std::nullopt);
}

TEST_F(Usage, APodIsAsThrottledAsItsWorstContainer) {
  CgroupSample& earlier = before.pods["a"].children["c"];
  earlier.periods = earlier.throttled_periods = 10;
  later().children["c"].periods = 110;
  later().children["c"].throttled_periods = 35;
  EXPECT_EQ(Entry().measured.throttled, 0.25);
}

TEST_F(Usage, TicksSplitTheTotalBetweenZones) {
  Burn(10s);
  (*after.ticks)["a"] = {{0, 100}, {1, 300}};
  EXPECT_EQ(ByZone().zones[0].cpu, Q("250m"));
  EXPECT_EQ(Scan().zones[1].shared_pool.used, Q("750m"));
}

TEST_F(Usage, WithoutTheSamplerTheSplitIsUnknownAndSaysWhy) {
  Burn(10s);
  after.ticks = Failure{"no rights"};
  EXPECT_EQ(Entry().measured.use.cpu, Q("1"));
  EXPECT_EQ(ByZone().zones[0].cpu, std::nullopt);
  EXPECT_EQ(ByZone().cpu_split.error(), "no rights");
}

TEST_F(Usage, TooFewTicksForTheTimeSpentGiveNoSplit) {
  Burn(10s);
  (*after.ticks)["a"] = {{0, 20}};
  EXPECT_THAT(ByZone().cpu_split.error(), HasSubstr("not sampled"));
}

TEST_F(Usage, APinnedPodNeedsNoSamplerAndIsNoPartOfThePool) {
  Pin({4, 5});
  Burn(15s);
  after.ticks = Failure{"no rights"};
  EXPECT_EQ(ByZone().zones[1].cpu, Q("1500m"));
  EXPECT_EQ(Scan().zones[1].shared_pool.used, Q("0"));
}

TEST_F(Usage, CgroupV1SplitsByItsCounters) {
  Burn(5s);
  after.ticks = Failure{"not on v1"};
  before.pods["a"].total.cpu_time_by_cpu = std::vector<Duration>(8);
  later().total.cpu_time_by_cpu = {1s, 0s, 0s, 0s, 0s, 3s, 0s, 1s};
  EXPECT_EQ(ByZone().zones[0].cpu, Q("100m"));
  EXPECT_EQ(ByZone().zones[1].cpu, Q("400m"));
}

TEST_F(Usage, OverheadIsThePodLessItsContainers) {
  Burn(5s, 1s);
  later().total.working_set = 3 * kGi;
  later().children["c"].working_set = 2 * kGi;
  EXPECT_EQ(Entry().overhead.cpu, Q("100m"));
  EXPECT_EQ(Entry().overhead.memory, Q("1Gi"));
}

class KataUsage : public Usage {
 protected:
  KataUsage() {
    pod.runtime_class = "kata";
    pod.overhead = {{kCpu, Q("250m")}};
    for (CgroupPass* pass : {&before, &after}) {
      pass->pods["a"].children.erase("c");
      pass->pods["a"].overhead = pass->pods["a"].total;
    }
    later().total.cpu_time = 6s;
    later().overhead->cpu_time = 5s;
    later().overhead->oom_kills = later().total.oom_kills = 1;
    after.reported = ReportedPods{{"a", {{"main", {Q("300m"), Q("0")}}}}};
  }
};

TEST_F(KataUsage, OverheadIncludesTheCgroupOutsideThePod) {
  EXPECT_EQ(Entry().measured.use.cpu, Q("900m"));
  EXPECT_EQ(Entry().overhead.cpu, Q("600m"));
  EXPECT_THAT(CodesOf(LastingFindings()), ElementsAre("overhead-exceeded"));
}

TEST_F(KataUsage, WithoutTheKubeletsStatsOverheadIsUnknown) {
  after.reported = Failure{"refused"};
  EXPECT_EQ(Entry().overhead.cpu, std::nullopt);
}

TEST_F(KataUsage, TheClassKeepsItsPeak) {
  Scan();
  later().overhead->cpu_time = 1s;
  const RuntimeClassEntry kata = Scan().runtime_classes.at(0);
  EXPECT_EQ(kata.mean.cpu, Q("200m"));
  EXPECT_EQ(kata.peak.cpu, Q("600m"));
  EXPECT_EQ(kata.oom_kills, 2);
}

TEST_F(Usage, ALimitThatDiffersFromTheSpecIsAFindingOnceItLasts) {
  pod.containers[0].spec.limits[kCpu] = Q("500m");
  later().total.cpu_limit = Limit(Q("250m"));
  EXPECT_THAT(CodesOf(LastingFindings()), ElementsAre("limit-mismatch"));
}

TEST_F(Usage, SystemdsRoundingIsNoMismatch) {
  pod.containers[0].spec.limits[kCpu] = Q("51m");
  later().total.cpu_limit = Limit(Q("60m"));
  EXPECT_THAT(LastingFindings(), IsEmpty());
}

TEST_F(Usage, ACpusetThatDisagreesWithTheKubeletIsAFinding) {
  Pin({4, 5});
  later().children["c"].cpus = CpuSet{4, 5, 6};
  EXPECT_THAT(CodesOf(LastingFindings()), ElementsAre("cpuset-mismatch"));
}

TEST_F(Usage, APinnedPodWithMemoryElsewhereIsAFinding) {
  Pin({4, 5});
  later().total.anonymous_by_zone = {{0, kGi}, {1, kGi}};
  EXPECT_THAT(CodesOf(LastingFindings()), ElementsAre("remote-memory"));
}

}  // namespace
}  // namespace nodeledger
