#include "accounting/signals/conditions.h"
#include "accounting/signals/report_pacer.h"
#include "accounting/usage/cpu_counter.h"
#include "helpers/dice.h"
#include "helpers/node.h"

namespace nodeledger {
namespace {

constexpr Instant kFirstJudged = Instant() + 24h;

// One quota with a ceiling of one CPU, judged each second.
class Conditioned : public testing::Test {
 protected:
  // Returns the reasons of the Events in that time.
  std::vector<std::string> Use(const char* cpu, std::chrono::seconds time) {
    use.cpu.used = Q(cpu);
    std::vector<std::string> events;
    for (const auto end = clock + time; clock < end; ++clock) {
      const Conditions before = conditions;
      conditions = tracker.Next(before, use, 12s, kFirstJudged + clock, WallTime(clock));
      for (const Signal signal : Transitions(before, conditions)) {
        events.emplace_back(conditions.at(signal).holds == true ? NamesOf(signal).type : NamesOf(signal).ended);
      }
    }
    return events;
  }

  QuotaUse use{.cpu = {.ceiling = Q("1")}, .memory = {.used = Q("0")}};
  Conditions conditions;
  ConditionTracker tracker;
  std::chrono::seconds clock{1};
};

TEST_F(Conditioned, ASpikeShorterThanTheHoldIsNoEvent) {
  for (int spike = 0; spike < 5; ++spike) {
    EXPECT_THAT(Use("500m", 10s), IsEmpty());
    EXPECT_THAT(Use("3", 10s), IsEmpty());
  }
}

TEST_F(Conditioned, UseThatHoversAtTheThresholdDoesNotFlap) {
  EXPECT_THAT(Use("1060m", 1min), ElementsAre("OverCeiling"));
  EXPECT_THAT(Use("1030m", 1min), IsEmpty());
  EXPECT_THAT(Use("1060m", 1min), IsEmpty());
  EXPECT_THAT(Use("1", 1min), ElementsAre("WithinCeiling", "NearCeiling"));
  EXPECT_THAT(Use("850m", 1min), IsEmpty());
  EXPECT_THAT(Use("700m", 1min), ElementsAre("NotNearCeiling"));
}

TEST_F(Conditioned, FromNearToOverIsOneEvent) {
  EXPECT_THAT(Use("950m", 1min), ElementsAre("NearCeiling"));
  EXPECT_THAT(Use("2", 1min), ElementsAre("OverCeiling"));
  EXPECT_STREQ(StateOf(conditions), "Over");
}

TEST_F(Conditioned, AConditionThatHasJustBegunStillNeedsTheHoldToEnd) {
  EXPECT_THAT(Use("2", 13s), ElementsAre("OverCeiling"));
  EXPECT_THAT(Use("0", 5s), IsEmpty());
}

TEST_F(Conditioned, WasteTakesMinutesAndIsNeverJudgedOnStaleData) {
  use.cpu.reserved = Q("1");
  use.stale_nodes = 1;
  EXPECT_THAT(Use("100m", 1h), ElementsAre("Stale"));
  use.stale_nodes = 0;
  EXPECT_THAT(Use("100m", 4min), ElementsAre("Fresh"));
  EXPECT_THAT(Use("100m", 2min), ElementsAre("Underused"));
  EXPECT_THAT(Use("300m", 1h), IsEmpty());
}

TEST_F(Conditioned, AResourceWithoutAKeyRaisesNothingAndHoldsNothingUp) {
  use.memory = {.reserved = Q("1Gi"), .used = Q("0")};
  EXPECT_THAT(Use("500m", 1h), IsEmpty());
  use.memory.used.reset();
  EXPECT_THAT(Use("2", 1min), ElementsAre("OverCeiling"));
}

TEST_F(Conditioned, TheSummaryShowsTheResourceThatCausesTheState) {
  use.memory = {.ceiling = Q("2Gi"), .reserved = Q("1Gi"), .used = Q("0")};
  Use("500m", 1min);
  EXPECT_STREQ(SummaryResource(use, conditions), kCpu);
  EXPECT_THAT(Use("500m", 5min), ElementsAre("Underused"));
  EXPECT_STREQ(SummaryResource(use, conditions), kMemory);
  Use("2", 1min);
  EXPECT_STREQ(SummaryResource(use, conditions), kCpu);
}

// Reports in a day of measuring every ten seconds.
template <typename Cpu>
std::vector<Duration> ReportTimes(const Cpu& millicores_at) {
  ReportPacer pacer(30s, 1);
  std::vector<Duration> times;
  for (Duration time{}; time < 24h; time += 10s) {
    const NodeReport report{.pods = {{.uid = "a", .use = {Quantity::Millis(millicores_at(time)), Q("1Gi")}}}};
    if (!pacer.IsDue(report, kFirstJudged + time)) continue;
    pacer.NoteWritten(report, kFirstJudged + time);
    times.push_back(time);
  }
  return times;
}

TEST(ReportPacer, AWildNodeWritesOncePerIntervalOnAverage) {
  Dice dice(1);
  const std::size_t writes = ReportTimes([&](Duration /*time*/) { return dice.Between(0, 9000); }).size();
  EXPECT_NEAR(writes, 24h / 30s, 5);
}

TEST(ReportPacer, AnIdleNodeWritesItsHeartbeatAlone) {
  Dice dice(1);
  const std::vector<Duration> times = ReportTimes([&](Duration /*time*/) { return dice.Between(0, 9); });
  for (std::size_t i = 1; i < times.size(); ++i) ASSERT_THAT(times[i] - times[i - 1], testing::AnyOf(50s, 60s));
}

TEST(ReportPacer, ANoisyNodeCanStillReportALargeChangeAtOnce) {
  for (const Duration jump : {1h + 0s, 1h + 10s, 1h + 20s}) {
    Dice dice(1);
    EXPECT_THAT(ReportTimes([&](Duration time) { return dice.Between(1000, 1200) * (time < jump ? 1 : 4); }),
                testing::Contains(jump));
  }
}

// The times of a node's reports in an hour at the pace of 5,000 nodes. Its pods are all in one namespace.
template <typename Pods>
std::vector<Duration> StretchedReportTimes(const Pods& pods_at) {
  const auto binding = std::make_shared<Binding>();
  ReportPacer pacer(30s, 1);
  pacer.SetRoutinePeriod(Pace::For(30s, 5000).routine);
  std::vector<Duration> times;
  for (Duration time = -10min; time < 1h; time += 10s) {
    NodeReport report{.pods = pods_at(time)};
    for (PodReading& pod : report.pods) pod.binding = binding;
    if (!pacer.IsDue(report, kFirstJudged + time)) continue;
    pacer.NoteWritten(report, kFirstJudged + time);
    if (time >= 0s) times.push_back(time);
  }
  return times;
}

std::vector<PodReading> OnePodUsing(int millicores, const std::string& uid = "a", bool is_young = false) {
  return {{.uid = uid, .is_young = is_young, .use = {Quantity::Millis(millicores), Q("1Gi")}}};
}

TEST(ReportPacer, InALargeClusterWanderingUseAndShortPodsWaitForTheRoutineReport) {
  Dice dice(1);
  EXPECT_NEAR(StretchedReportTimes([&](Duration /*time*/) { return OnePodUsing(dice.Between(800, 1150)); }).size(), 12,
              1);
  EXPECT_NEAR(
      StretchedReportTimes([](Duration time) { return OnePodUsing(900, std::to_string(time / 1s), true); }).size(), 12,
      1);
  EXPECT_NEAR(StretchedReportTimes([](Duration time) { return OnePodUsing(time % 170s == 0s ? 900 : 100); }).size(), 13,
              2);
}

TEST(ReportPacer, InALargeClusterASurgeIsReportedInItsSecondPass) {
  for (const auto& [before, after] : {std::pair(700, 1500), std::pair(1500, 700)}) {
    const auto use = [before = before, after = after](Duration time) {
      return OnePodUsing(time < 1000s ? before : after);
    };
    EXPECT_THAT(StretchedReportTimes(use), testing::Contains(1010s));
  }
}

TEST(Pace, FollowsTheClusterAbove500Nodes) {
  EXPECT_FALSE(Pace::For(30s, 500).IsStretched());
  EXPECT_EQ(Pace::For(30s, 1000).routine, 1min);
  EXPECT_EQ(Pace::For(30s, 5000).routine, 5min);
}

TEST(CpuCounter, LoneWrongReadingsChangeNoTotal) {
  for (int seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    CpuCounter counter;
    Duration value = 24h;
    Instant now = kFirstJudged;
    Duration total = counter.Advance(value, now, 8);
    const auto tick = [&] {
      now += 10s;
      value += dice.Between(0, 80'000) * 1ms;
    };
    for (int step = 0; step < 100; ++step) {
      tick();
      if (dice.OneIn(3)) {
        total += counter.Advance(value + dice.Between(100, 80'000) * (dice.OneIn(2) ? 1s : -1s), now, 8);
        tick();
      }
      total += counter.Advance(value, now, 8);
    }
    ASSERT_EQ(total, value - 24h) << "seed " << seed;
  }
}

}  // namespace

}  // namespace nodeledger
