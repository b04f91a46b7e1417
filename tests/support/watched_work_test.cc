#include "support/watched_work.h"

#include <gtest/gtest.h>

#include "base/time.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;

TEST(WatchedWork, IsStuckOnlyPastItsOwnLimitAndWhileItLasts) {
  const Instant start = std::chrono::steady_clock::now();
  const WatchedWork patient("a request", 10min);
  {
    const WatchedWork quick("a scan");
    EXPECT_EQ(WatchedWork::Liveness(start + 59s).error(), "");
    EXPECT_EQ(WatchedWork::Liveness(start + 5min).error(), "a scan has been stuck for over a minute");
  }
  EXPECT_EQ(WatchedWork::Liveness(start + 5min).error(), "");
}

}  // namespace
}  // namespace nodeledger
