#include "reporters/log/source_log.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace nodeledger {
namespace {

using namespace std::chrono_literals;

// How many lines half an hour of a crash loop logs.
std::ptrdiff_t LinesOfCrashLoop(std::chrono::seconds up_time) {
  testing::internal::CaptureStderr();
  SourceLog log("podresources");
  for (auto time = 0s; time < 30min; time += 1s) {
    const bool is_down = time % (up_time + 10s) < 10s;
    log.Report(is_down ? Failure{"cannot reach the kubelet: cause " + std::to_string(time.count())} : Status(),
               Instant() + time);
  }
  return std::ranges::count(testing::internal::GetCapturedStderr(), '\n');
}

TEST(SourceLog, AQuickCrashLoopIsOneLine) { EXPECT_EQ(LinesOfCrashLoop(5s), 1); }

TEST(SourceLog, ASlowCrashLoopIsTakenForMendedOnlyOnce) { EXPECT_EQ(LinesOfCrashLoop(60s), 3); }

TEST(SourceLog, FailuresFarApartAreEachLogged) { EXPECT_EQ(LinesOfCrashLoop(590s), 6); }

}  // namespace
}  // namespace nodeledger
