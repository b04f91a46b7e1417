#include "agent/node/scan_schedule.h"

#include "helpers/values.h"

namespace nodeledger {
namespace {

constexpr Instant kStart = Instant() + 1h;

TEST(ScanSchedule, ASettledNodeWaitsForTheSlowTimer) {
  EXPECT_EQ(ScanSchedule(60s).Next(kStart, {}), kStart + 60s);
  EXPECT_EQ(ScanSchedule(0s).Next(kStart, {}), std::nullopt);
}

TEST(ScanSchedule, FollowUpsStartQuickAndEnd) {
  ScanSchedule schedule(60s);
  EXPECT_EQ(schedule.Next(kStart, {.had_event = true, .unsettled = true}), kStart + 100ms);
  EXPECT_EQ(schedule.Next(kStart + 10s, {.unsettled = true}), kStart + 11s);
  EXPECT_EQ(schedule.Next(kStart + 30s, {.unsettled = true}), kStart + 90s);
}

TEST(ScanSchedule, ABlockedAgentKeepsLookingEvenWithoutATimer) {
  ScanSchedule schedule(0s);
  schedule.Next(kStart, {.blocked = true});
  EXPECT_EQ(schedule.Next(kStart + 1h, {.blocked = true}), kStart + 1h + 5s);
}

}  // namespace
}  // namespace nodeledger
