#include "accounting/history/dating.h"
#include "accounting/history/level_watch.h"
#include "accounting/history/statement.h"
#include "accounting/totals/book.h"
#include "helpers/dice.h"
#include "helpers/quotas.h"
#include "helpers/values.h"
#include "quotas/resource_quota/object.h"

namespace nodeledger::history {
namespace {

Day On(std::string_view text) { return Period::Parse(text).value().first(); }

TEST(HistoryPeriod, ReadsOnlyRealDaysAndMonths) {
  for (const char* text : {"2027-01", "2028-02-29", "1970-01-01", "9999-12"})
    EXPECT_EQ(Period::Parse(text)->ToString(), text);
  for (const char* text : {"", "2027", "2027-1", "2027-13", "2027-02-29", "2027/01", "2027-01-1", "2027-01-011",
                           "1969-12", "-027-01", "2027-01 "})
    EXPECT_FALSE(Period::Parse(text)) << text;
  EXPECT_EQ(Period::Parse("2027-12")->Days().end, On("2028-01-01"));
  EXPECT_EQ(Period::MonthOf(On("2028-02-29")).Days().end, On("2028-03-01"));
}

TEST(HistoryDating, GoesByTheApiServersClockAndNeverByTheNodes) {
  const WallTime stored = On("2027-02-01") + 10min;
  for (const MeterTime clock : {MeterTime(1h), MeterTime(900'000h)}) {
    const NodeUsage report{.metered_until = clock + 1h, .stamped = stored};
    const Interval time = PlaceInTime({clock, clock + 40min}, report, stored + 5h);
    EXPECT_EQ(time.from, stored - 1h);
    EXPECT_EQ(time.to, stored - 20min);
  }
  const NodeUsage unstamped{.written = stored - 999h, .metered_until = 1h};
  EXPECT_EQ(PlaceInTime({0h, 1h}, unstamped, stored).to, stored);
}

TEST(HistoryDating, TheSharesOfTheOpenDaysAddUpExactly) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    const Day first = On("2027-01-29");
    const Span open{first, first + std::chrono::days(dice.Between(1, 5))};
    const Moment from = first + dice.Between(-400'000, 400'000) * 1s;
    const Interval time{from, from + dice.Between(1, INT_MAX) * 1ms};
    Totals whole{.devices = {{"example.com/gpu", Quantity::Millis(dice.Between(1, 9))}}};
    for (const TotalsField& field : kTotalsFields)
      whole.*field.figure = field.step * dice.Between(0, INT_MAX) * dice.Between(1, INT_MAX);
    Totals sum;
    for (Day day = open.first; day < open.end; day += std::chrono::days(1))
      sum += ShareOf(whole, time, WindowOf(day, open));
    ASSERT_EQ(sum, whole) << "seed " << seed;
  }
  const Span two{On("2027-01-31"), On("2027-02-02")};
  const Interval across{On("2027-02-01") - 30min, On("2027-02-01") + 10min};
  EXPECT_EQ(ShareOf({.cpu = Q("8")}, across, WindowOf(two.first, two)).cpu, Q("6"));
}

TEST(HistoryDating, ADayStaysOpenForANewLeaderAndForStaleNodes) {
  const Day day = On("2027-02-01");
  Closing closing;
  closing.Note(false, 4min, Instant(1h));
  EXPECT_FALSE(closing.ClosesBefore(day + 99h));
  closing.Note(false, 4min, Instant(1h + 4min));
  EXPECT_LT(closing.ClosesBefore(day + 59min), day);
  EXPECT_EQ(closing.ClosesBefore(day + 1h), day);
  closing.Note(true, 4min, Instant(2h));
  closing.Note(false, 4min, Instant(2h + 3min));
  EXPECT_LT(closing.ClosesBefore(day + 23h), day);
  EXPECT_EQ(closing.ClosesBefore(day + 24h), day);
}

class HistoryWatch : public testing::Test {
 protected:
  void Round(WallTime now, const char* cpu) {
    auto cluster = std::make_shared<ClusterSnapshot>(ClusterSnapshot{.wall_time = now, .quotas = NoQuotas()});
    AddQuota(cluster->quotas,
             ResourceQuota{.ns = "team", .name = "q", .hard = {{"requests.cpu", Q("10")}, {"count/pods", Q("2")}}});
    NodeReport report{.heartbeat = 1min};
    for (const char* name : {"a", "b"}) {
      const PodCharge::Rare kata{.runtime_class = "kata"};
      const auto pod =
          std::make_shared<ClusterPod>(ClusterPod{{.ns = "team",
                                                   .name = name,
                                                   .requests = ResourceList{{kCpu, Q("1")}},
                                                   .rare_if_any = std::make_shared<PodCharge::Rare>(kata),
                                                   .phase = Phase::kRunning,
                                                   .qos = *name == 'a' ? Qos::kGuaranteed : Qos::kBurstable,
                                                   .is_scheduled = true},
                                                  "node",
                                                  nullptr,
                                                  name});
      cluster->pods.push_back(pod);
      cluster->quotas.pods->emplace_back(pod, &pod->charge);
      report.pods.push_back({.uid = name,
                             .use = {Q(cpu), Q("1Gi")},
                             .overhead = {Q(*name == 'a' ? "10m" : "30m"), Q(*name == 'a' ? "50Mi" : "70Mi")}});
    }
    cluster->node_usages.push_back(std::make_shared<NodeUsage>(NodeUsage{.node = "node", .report = report}));
    watch.Observe(BuildClusterLedger(cluster, nodes), nodes);
  }

  std::optional<Quantity> Of(const char* id, Level level) { return watch.by_id().at(id).Of(level); }

  NodeTracker nodes;
  LevelWatch watch;
};

TEST_F(HistoryWatch, KeepsPeaksAndTimesUntilTheDayEnds) {
  const WallTime late = On("2027-02-01") - 1min;
  Round(late, "1");
  Round(late + 10s, "4500m");
  Round(late + 40s, "2");
  Round(late + 70s, "7");
  const char* quota = "ResourceQuota/team/q";
  EXPECT_EQ(watch.day(), On("2027-01-31"));
  EXPECT_EQ(Of(quota, Level::kWatched), Q("40"));
  EXPECT_EQ(Of(quota, Level::kRunning), Q("80"));
  EXPECT_EQ(Of(quota, Level::kPeakCpu), Q("9"));
  EXPECT_EQ(Of(quota, Level::kPeakRequestedCpu), Q("2"));
  EXPECT_EQ(Of(quota, Level::kCpuFull), Q("10"));
  EXPECT_EQ(Of(quota, Level::kDevicesFull), std::nullopt);
  EXPECT_EQ(Of("Namespace/team", Level::kPeakMemory), Q("2Gi"));
  EXPECT_EQ(Of("Namespace/team", Level::kPeakGuaranteedCpu), Q("4500m"));
  EXPECT_EQ(Of("RuntimeClass/kata", Level::kPeakCpu), Q("20m"));
  EXPECT_EQ(Of("RuntimeClass/kata", Level::kPeakMemory), Q("70Mi"));
  watch.Clear();
  Round(late + 1h, "1");
  EXPECT_EQ(Of(quota, Level::kWatched), Q("120"));
}

Record Ran(const char* cpu, const char* metered, const char* gap, const char* running) {
  Record record{{.cpu = Q(cpu), .pod_time = Q(metered), .memory_gap = Q(gap)}};
  record.levels.Note(Level::kRunning, Q(running));
  return record;
}

TEST(HistoryStatement, CountsAPodOnceAndShowsWhatWasNotMeasured) {
  const Span day = Period::Parse("2027-02-01")->Days();
  const Record both = Ran("7", "100", "20", "100");
  const Record agentless = Ran("1", "25", "0", "100");
  const Sums sums{day,
                  day.first + 10h,
                  false,
                  5h,
                  {{{"a", "1", "Namespace/a"}, both},
                   {{"a", "1", "ResourceQuota/a/x"}, both},
                   {{"a", "1", "ResourceQuota/a/y"}, both},
                   {{"a", "1", "ResourceQuota/a/empty"}, {}},
                   {{"b", "2", "Namespace/b"}, agentless},
                   {{"b", "2", NoQuotaRow("b")}, agentless},
                   {{"", "", kUnattributed}, {{.cpu = Q("2")}}},
                   {{"", "", RuntimeClassRow("kata")}, both}}};
  const Statement by_quota = MakeStatement(sums, Statement::By::kQuota);
  const Statement by_namespace = MakeStatement(sums, Statement::By::kNamespace);
  EXPECT_EQ(by_quota.lines.size(), 4);
  EXPECT_EQ(by_quota.total.record.totals.cpu, Q("10"));
  EXPECT_EQ(by_namespace.total.record, by_quota.total.record);
  EXPECT_DOUBLE_EQ(by_namespace.lines.at(0).measured, 0.4);
  EXPECT_DOUBLE_EQ(by_namespace.lines.at(1).measured, 0.125);
  EXPECT_DOUBLE_EQ(by_namespace.total.measured, 0.2625);
}

TEST(HistoryStatement, ARowWithoutALifeJoinsItsNamespaceOnlyIfThatIsClear) {
  const Record one = Ran("1", "1", "0", "1");
  Records records = {{{"a", "", "Namespace/a"}, one},
                     {{"a", "1", "Namespace/a"}, one},
                     {{"b", "", "Namespace/b"}, one},
                     {{"b", "2", "Namespace/b"}, one},
                     {{"b", "3", "Namespace/b"}, one}};
  JoinUnknownLives(records);
  EXPECT_EQ(records.size(), 4);
  EXPECT_EQ(records.at({"a", "1", "Namespace/a"}).totals.cpu, Q("2"));
  EXPECT_TRUE(KeepLife(records, "b", "3"));
  EXPECT_EQ(records.size(), 1);
}

}  // namespace
}  // namespace nodeledger::history
