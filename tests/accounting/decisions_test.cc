// When the agent publishes a scan, and when the aggregator writes a QuotaUsage.
#include "accounting/signals/quota_pacer.h"
#include "accounting/zones/publishing.h"
#include "accounting/zones/watch_tracker.h"
#include "helpers/node.h"

namespace nodeledger {
namespace {

constexpr Instant kDecidedAt = Instant() + 24h;

TEST(WatchTracker, AWatchFailsOnlyIfItIsRefusedOrStaysBehindAlone) {
  using Standing = WatchTracker::Standing;
  const WatchState answered{.is_current = true, .answered_since = kDecidedAt + 1h};
  WatchTracker tracker;
  EXPECT_EQ(tracker.Next({}, {}, kDecidedAt), Standing::kBehind);
  EXPECT_EQ(tracker.Next({}, {}, kDecidedAt + 1h), Standing::kBehind);
  EXPECT_EQ(tracker.Next({}, answered, kDecidedAt + 1h + 10s), Standing::kBehind);
  EXPECT_EQ(tracker.Next({}, answered, kDecidedAt + 1h + 11s), Standing::kFailed);
  EXPECT_EQ(tracker.Next(answered, answered, kDecidedAt + 2h), Standing::kCurrent);
  EXPECT_EQ(tracker.Next({}, answered, kDecidedAt + 3h), Standing::kBehind);
  EXPECT_EQ(tracker.Next({.is_refused = true}, {}, kDecidedAt + 3h), Standing::kFailed);
}

TEST(Publishing, AScanWaitsForTheKubeletItsConfigurationAndTheApiServer) {
  const auto check = [](const Snapshot& node, bool awaits_config, const CacheStatus& objects) {
    return CheckPublishable(BuildZoneLedger(std::make_shared<Snapshot>(node), {}), awaits_config, objects).error();
  };
  Snapshot node = EmptyNode();
  node.kubelet.config = Failure{"no configz"};
  EXPECT_EQ(check(node, false, {}), "");
  EXPECT_EQ(check(node, true, {}), "no configz");
  EXPECT_EQ(check(node, false, {.is_current = false}), "waiting for the API server");
  EXPECT_EQ(check(node, false, {false, Failure{"timed out"}}), "timed out");
  node.kubelet.pod_resources = Failure{"no kubelet"};
  EXPECT_EQ(check(node, true, {.is_current = false}), "no kubelet");
}

TEST(Publishing, AScanBetweenTwoCheckpointWritesIsHeldBackOnlyBriefly) {
  Snapshot node = EmptyNode();
  Scans scans;
  EXPECT_FALSE(IsBetweenWrites(*scans.At(0s, node).scan));
  node.kubelet.cpu_checkpoint->default_cpus = *CpuSet::Parse("0-6");
  EXPECT_TRUE(IsBetweenWrites(*scans.At(1s, node).scan));
  EXPECT_TRUE(IsBetweenWrites(*scans.At(1249ms, node).scan));
  EXPECT_FALSE(IsBetweenWrites(*scans.At(1250ms, node).scan));
}

TEST(Publishing, DevicesArePolledWhileTheNodeCouldNotShowThatTheirPluginHasDied) {
  const auto needs_polling = [](const Devices& healthy, const Result<Node>& shown) {
    Snapshot node = EmptyNode();
    Allocation allocatable = *node.kubelet.pod_resources->allocatable;
    allocatable.devices = healthy;
    node.kubelet.pod_resources->allocatable = allocatable;
    node.node = shown;
    return NeedsPolling(BuildZoneLedger(std::make_shared<Snapshot>(node), {}));
  };
  const Devices nic = {{{"example.com/nic", "d0"}, {0}}};
  EXPECT_TRUE(needs_polling(nic, Node{.allocatable = {{"example.com/nic", Q("0")}}}));
  EXPECT_TRUE(needs_polling(nic, Failure{"forbidden"}));
  EXPECT_FALSE(needs_polling(nic, Node{.allocatable = {{"example.com/gpu", Q("0")}, {"example.com/nic", Q("1")}}}));
  EXPECT_FALSE(needs_polling({}, Node{.allocatable = {{"example.com/nic", Q("0")}}}));
  EXPECT_FALSE(needs_polling({}, Failure{"forbidden"}));
}

class QuotaPacing : public testing::Test {
 protected:
  using Due = QuotaPacer::Due;

  QuotaPacing() { pacer.NoteWritten(QuotaPacer::Summarize({entry, use, conditions, {}, 2min}), kDecidedAt); }

  Due After(Duration time) {
    return pacer.DueWrite(&stored, {entry, use, conditions, {}, 2min}, 30s, kDecidedAt + time);
  }

  Quota quota{.owner = {.uid = "owner"}};
  QuotaEntry entry{&quota};
  QuotaUse use{.cpu = {.used = Q("1")}, .measured_pods = 1};
  Conditions conditions;
  PublishedQuota stored{"owner", true};
  QuotaPacer pacer;
};

TEST_F(QuotaPacing, ARealChangeWaitsForTheInterval) {
  EXPECT_EQ(After(1min), Due::kNo);
  use.cpu.used = Q("2");
  EXPECT_EQ(After(29s), Due::kNo);
  EXPECT_EQ(After(30s), Due::kRoutine);
}

TEST_F(QuotaPacing, NoiseAndSilenceWaitForTheRefresh) {
  for (const char* used : {"1", "1010m"}) {
    use.cpu.used = Q(used);
    EXPECT_EQ(After(119s), Due::kNo);
    EXPECT_EQ(After(2min), Due::kRoutine);
  }
}

TEST(QuotaRefresh, ItsPeriodGrowsWithTheQuotasPerWrite) {
  EXPECT_EQ(RefreshPeriod(30s, 0, 100), 2min);
  EXPECT_EQ(RefreshPeriod(30s, 1000, 500), 2min);
  EXPECT_EQ(RefreshPeriod(30s, 401, 100), 270s);
  EXPECT_EQ(RefreshPeriod(30s, 10'000, 500), 10min);
  EXPECT_EQ(RefreshPeriod(30s, 20'000, 500), 20min);
}

TEST_F(QuotaPacing, AConditionIsUrgent) {
  conditions[kOverCeiling].holds = true;
  EXPECT_EQ(After(1s), Due::kUrgent);
}

TEST_F(QuotaPacing, NewTotalsWaitForTheInterval) {
  const QuotaUsageContent content{entry, use, conditions, {}, 2min, Account{.totals = {.cpu = Q("1m")}}};
  EXPECT_EQ(pacer.DueWrite(&stored, content, 30s, kDecidedAt + 29s), Due::kNo);
  EXPECT_EQ(pacer.DueWrite(&stored, content, 30s, kDecidedAt + 30s), Due::kRoutine);
}

TEST_F(QuotaPacing, SomeoneElsesEditIsWrittenOver) {
  pacer.NoteOverwritten();
  EXPECT_EQ(After(30s), Due::kRoutine);
}

}  // namespace
}  // namespace nodeledger
