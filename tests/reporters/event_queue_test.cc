#include <gtest/gtest.h>

#include <algorithm>

#include "reporters/events/queue.h"

namespace nodeledger {
namespace {

std::ptrdiff_t LinesOfPushing(int events) {
  testing::internal::CaptureStderr();
  EventQueue queue;
  for (int i = 0; i < events; ++i) queue.Push({});
  return std::ranges::count(testing::internal::GetCapturedStderr(), '\n');
}

TEST(EventQueue, SaysOnceThatItDropsEvents) {
  EXPECT_EQ(LinesOfPushing(1000), 0);
  EXPECT_EQ(LinesOfPushing(1001), 1);
  EXPECT_EQ(LinesOfPushing(3000), 1);
}

}  // namespace
}  // namespace nodeledger
