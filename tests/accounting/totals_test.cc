// The agent's meter, and the aggregator's book.
#include "accounting/totals/counters.h"
#include "accounting/totals/node_meter.h"
#include "helpers/node.h"
#include "helpers/quotas.h"
#include "quotas/resource_quota/object.h"

namespace nodeledger {
namespace {

constexpr Instant kFirstMetered = Instant() + 24h;

class Metering : public testing::Test {
 protected:
  Metering() {
    pod.name.ns = "team";
    Pass(std::nullopt);
  }

  // Some time on, pod "a" has this much CPU time in all, and 1Gi; or no cgroup.
  std::vector<PodReading> Pass(std::optional<Duration> cpu_time, Duration later = 10s) {
    const auto pass = std::make_shared<CgroupPass>(
        CgroupPass{.taken = last->taken + later, .lives = std::exchange(lives, {}), .node_cpu_time = node_counter});
    if (cpu_time) pass->pods["a"].total = {.taken = pass->taken, .cpu_time = cpu_time, .working_set = kGi};
    Snapshot node = EmptyNode();
    if (is_in_api) AddPod(node, pod);
    Scans scans;
    const Ledger& ledger = scans.At({}, node, {.usage = UsageWindow{std::exchange(last, pass), pass}});
    codes = CodesOf(ledger.findings);
    recent.NoteScan(*ledger.scan);
    const MeterPass metered = recent.NextPass(ledger).value();
    EXPECT_TRUE(meter.Observe(metered));
    EXPECT_FALSE(meter.Observe(metered));
    return meter.Readings().pods;
  }

  // All that is in the meter's batches. Unattributed time is in the namespace "".
  Totals Metered(const std::string& ns = "team") {
    MeterState state = meter.Seal();
    state.sealed.push_back(state.open);
    Totals sum;
    for (const Batch& batch : state.sealed) {
      if (ns.empty()) sum.cpu += batch.unattributed;
      for (const auto& [binding, totals] : batch.consumed) sum += binding.ns == ns ? totals : Totals();
    }
    return sum;
  }

  void Restart(const std::string& boot = "first") {
    const MeterState state = meter.Seal();
    meter = NodeMeter({boot, 1h, 10s});
    meter.Resume(state);
    recent = {};
  }

  Pod pod = RunningPod("a", {.requests = {{kCpu, Q("500m")}, {kMemory, Q("2Gi")}, {"example.com/gpu", Q("2")}}});
  bool is_in_api = true;
  std::map<std::string, PodLife> lives;
  std::optional<Duration> node_counter = 0s;
  std::shared_ptr<CgroupPass> last = std::make_shared<CgroupPass>(CgroupPass{.taken = kFirstMetered});
  RecentPods recent;
  NodeMeter meter{{"first", 1h, 10s}};
  std::vector<std::string> codes;  // of the last pass
};

TEST_F(Metering, ANewPodCountsFromItsBirth) {
  lives["a"].began = last->taken + 5s;
  EXPECT_EQ(Pass(4s).at(0).use.cpu(), Q("400m"));
  EXPECT_TRUE(Pass(9s).at(0).OutlivesPod());
  EXPECT_EQ(Metered(),
            (Totals{Q("9"), Q("15"), Q("7.5"), Q("15Gi"), Q("30Gi"), {}, {}, {{"example.com/gpu", Q("30")}}}));
  EXPECT_FALSE(Pass(9s, 10min).at(0).OutlivesPod());
}

TEST_F(Metering, APodOlderThanTheFirstAgentCountsFromNow) {
  meter = NodeMeter({"first", 1h, 10s});
  Pass(30s);
  Pass(32s);
  EXPECT_EQ(Metered().cpu, Q("2"));
}

TEST_F(Metering, ACgroupWithMoreTimeThanItsAgeAllowsIsNotNew) {
  EXPECT_EQ(Pass(24h).at(0).use.cpu(), std::nullopt);
  EXPECT_EQ(Metered().cpu, Q("0"));
}

TEST_F(Metering, ACounterThatDipsOrLeapsOnceIsAFindingAndSpoilsNoTotal) {
  for (const Duration value : {5000s, 5000s, 5005s}) Pass(value);
  EXPECT_THAT(codes, IsEmpty());
  for (const Duration value : {0s, 5015s, 99'000s, 5025s}) {
    EXPECT_EQ(Pass(value).at(0).use.cpu(), std::nullopt);
    EXPECT_THAT(codes, ElementsAre("counter-jump"));
  }
  Pass(5030s);
  EXPECT_EQ(Metered().cpu, Q("30"));
}

TEST_F(Metering, ACounterThatStartsAgainCountsFromThere) {
  for (const Duration value : {5000s, 5005s, 1s, 6s}) Pass(value);
  EXPECT_EQ(Metered().cpu, Q("10"));
}

TEST_F(Metering, ACgroupThatIsMissingForAWhileIsNotNew) {
  Pass(4s);
  Pass(std::nullopt);
  Pass(6s);
  EXPECT_EQ(Metered().cpu, Q("6"));
}

TEST_F(Metering, APodThatComesAndGoesBetweenPassesCountsAndItsMemoryIsAGap) {
  is_in_api = false;
  lives["a"] = {last->taken + 2s, last->taken + 6s, last->taken + 5s, 3s};
  node_counter = 3s;
  const PodReading reading = Pass(std::nullopt).at(0);
  EXPECT_EQ(*reading.use, (Use{Q("300m"), std::nullopt}));
  EXPECT_TRUE(reading.OutlivesPod());
  EXPECT_THAT(Pass(std::nullopt), IsEmpty());
  const Totals totals = Metered();
  EXPECT_EQ(std::tie(totals.cpu, totals.requested_cpu, totals.memory_gap), std::tuple(Q("3"), Q("2"), Q("4")));
  EXPECT_EQ(Metered("").cpu, Q("0"));
}

TEST_F(Metering, APodThatGoesWhileThePassReadsItHasEndedAndIsForgotten) {
  Pass(4s);
  lives["a"].ended = last->taken + 10s + 1ms;
  EXPECT_TRUE(Pass(6s).at(0).has_ended);
  EXPECT_THAT(Pass(std::nullopt), IsEmpty());
  EXPECT_THAT(meter.Seal().counters, IsEmpty());
  EXPECT_EQ(Metered().cpu, Q("6"));
}

TEST_F(Metering, TheNextAgentCountsWhatTheKernelStillHas) {
  node_counter = 4s;
  Pass(4s);
  Restart();
  node_counter = 107s;
  Pass(100s, 110s);
  EXPECT_EQ(Metered().cpu, Q("100"));
  EXPECT_EQ(Metered().memory_gap, Q("100"));
  EXPECT_EQ(Metered("").cpu, Q("7"));
}

TEST_F(Metering, AfterARebootTheCountersStartFromZeroAndTheMeterClockGoesOn) {
  Pass(40s);
  Restart("second");
  last->taken = Instant();
  Pass(50s, 1min);
  EXPECT_EQ(Metered().cpu, Q("90"));
  const std::vector<Batch> batches = meter.Seal().sealed;
  EXPECT_EQ(batches.at(1).from, batches.at(0).to);
}

TEST_F(Metering, CpuTimeWaitsForItsPodsNameAndIsUnattributedIfNoneComes) {
  is_in_api = false;
  recent = {};
  node_counter = 4s;
  Pass(4s);
  EXPECT_EQ(Metered("").cpu, Q("0"));
  Restart();
  is_in_api = true;
  Pass(4s);
  EXPECT_EQ(Metered().cpu, Q("4"));

  is_in_api = false;
  Restart();
  node_counter = 9s;
  Pass(9s);
  Pass(9s, 11min);
  EXPECT_EQ(std::pair(Metered().cpu, Metered("").cpu), std::pair(Q("4"), Q("5")));
}

TEST_F(Metering, WithoutAnAggregatorTheBatchesStayFewAndLoseNothing) {
  for (int second = 1; second <= 100; ++second) {
    Pass(second * 1s);
    ASSERT_LE(meter.Seal().sealed.size(), 3U);
  }
  EXPECT_EQ(Metered().cpu, Q("100"));
  meter.Acknowledge(meter.Seal().sealed.back().to);
  EXPECT_EQ(Metered().cpu, Q("97"));
}

TEST_F(Metering, AClockThatIsBehindTheCursorJumpsAhead) {
  Pass(4s);
  meter.Acknowledge(1000h);
  Pass(6s);
  EXPECT_EQ(meter.Seal().sealed.at(0).from, 1000h);
  EXPECT_EQ(Metered().cpu, Q("2"));
}

class Bookkeeping : public testing::Test {
 protected:
  Bookkeeping() {
    cluster.namespaces["team"] = {"team", "first"};
    AddQuota(cluster, all);
    AddQuota(cluster, ResourceQuota{"team", "jobs", all.hard, {{ScopeRequirement::Scope::kTerminating}}});
    Open(1h);
  }

  void Open(std::chrono::seconds now) {
    OpenAccounts(book, ComputeQuotas(cluster, {}), cluster, {}, WallTime(now));
    book.as_of = WallTime(now);
  }

  std::size_t Count(int from, int to, const Binding& binding = {.ns = "team"}) {
    std::vector<Batch> batches = {{from * 1s, to * 1s, {{binding, {.cpu = Quantity::Units(to - from)}}}}};
    return CountBatches(book, "node", batches, ComputeQuotas(cluster, {}));
  }

  Quantity CpuOf(const std::string& id) { return book.accounts.at(id).totals.cpu; }

  ResourceQuota all{"team", "all", {{kCpu, Q("1")}}};
  QuotaInputs cluster = NoQuotas();
  TotalsBook book;
};

TEST_F(Bookkeeping, ABatchCountsInItsQuotasAndItsNamespaceEvenWithoutAQuota) {
  Count(0, 10);
  Count(10, 13, {{.has_deadline = true}, "team"});
  Count(13, 14, {.ns = "other"});
  EXPECT_EQ(CpuOf("ResourceQuota/team/all"), Q("13"));
  EXPECT_EQ(CpuOf("ResourceQuota/team/jobs"), Q("3"));
  EXPECT_EQ(CpuOf("Namespace/team"), Q("13"));
  EXPECT_EQ(CpuOf("Namespace/other"), Q("1"));
}

TEST_F(Bookkeeping, NoTimeCountsTwice) {
  EXPECT_EQ(Count(0, 10) + Count(0, 10) + Count(2, 4), 0U);
  EXPECT_EQ(Count(5, 20), 1U);
  Count(20, 21);
  EXPECT_EQ(CpuOf("Namespace/team"), Q("11"));
}

TEST_F(Bookkeeping, ANamespaceThatIsCreatedAgainShowsNothingOfItsFormerTenant) {
  Count(0, 10);
  cluster.namespaces["team"].uid = "second";
  EXPECT_EQ(book.AccountOf({.ns = "team", .id = "ResourceQuota/team/all"}, cluster).totals, Totals());
  Open(2h);
  EXPECT_EQ(CpuOf("ResourceQuota/team/all") + CpuOf("Namespace/team"), Q("0"));
  EXPECT_EQ(book.accounts.at("Namespace/team").since, WallTime(1h));
}

TEST_F(Bookkeeping, ANamespaceThatIsBilledBeforeItIsSeenKeepsItsTotals) {
  book.accounts.erase("Namespace/team");
  Count(0, 10);
  Open(2h);
  EXPECT_EQ(CpuOf("Namespace/team"), Q("10"));
  EXPECT_EQ(CpuOf("ResourceQuota/team/all"), Q("10"));
}

TEST_F(Bookkeeping, WhatIsGoneStaysForAWeek) {
  Count(0, 10);
  cluster = NoQuotas();
  Open(2h);
  Open(2h + 7 * 24h);
  EXPECT_EQ(CpuOf("ResourceQuota/team/all"), Q("10"));
  EXPECT_EQ(book.CountedUntil("node"), 10s);
  Open(3h + 7 * 24h);
  EXPECT_EQ(book.accounts.size() + book.cursors.size(), 1U);
}

TEST_F(Bookkeeping, ACounterHasOnlyWhatThisProcessAddedAndIsFirstScrapedAtZero) {
  Count(0, 10);
  const TotalsBook before = book;
  Count(10, 13);
  Counters counters;
  counters.Follow(book, kFirstMetered, 5);
  counters.Add(before, book);
  const Counters::Counter& counter = counters.by_account().at("Namespace/team");
  EXPECT_EQ(counter.cpu, Q("3"));
  EXPECT_TRUE(IsShownAsZero(counter, 6, kFirstMetered + 74s, 75s));
  EXPECT_FALSE(IsShownAsZero(counter, 7, kFirstMetered, 75s));
  EXPECT_FALSE(IsShownAsZero(counter, 5, kFirstMetered + 75s, 75s));
}

}  // namespace
}  // namespace nodeledger
