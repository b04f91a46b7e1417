#include <gtest/gtest.h>

#include "agent/serving/access_cache.h"
#include "agent/serving/http_message.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;
using kube::Access;

constexpr Instant kNoon = Instant() + 12h;

TEST(AccessCache, KeepsAYesForFiveMinutesAndANoForThirtySeconds) {
  AccessCache cache;
  cache.Note("scraper", Access::kAllowed, kNoon);
  cache.Note("tenant", Access::kForbidden, kNoon);
  EXPECT_EQ(cache.Find("tenant", kNoon + 29s), Access::kForbidden);
  EXPECT_EQ(cache.Find("tenant", kNoon + 30s), std::nullopt);
  EXPECT_EQ(cache.Find("scraper", kNoon + 299s), Access::kAllowed);
  EXPECT_EQ(cache.Find("scraper", kNoon + 5min), std::nullopt);
  EXPECT_EQ(cache.Find("stranger", kNoon), std::nullopt);
}

TEST(AccessCache, AnOutageExtendsOnlyAYesAndOnlyToAnHour) {
  AccessCache cache;
  cache.Note("scraper", Access::kAllowed, kNoon);
  cache.Note("tenant", Access::kForbidden, kNoon);
  EXPECT_EQ(cache.Note("tenant", std::nullopt, kNoon + 1s), std::nullopt);
  EXPECT_EQ(cache.Note("stranger", std::nullopt, kNoon + 1s), std::nullopt);
  EXPECT_EQ(cache.Note("scraper", std::nullopt, kNoon + 1h - 1s), Access::kAllowed);
  EXPECT_EQ(cache.Find("scraper", kNoon + 1h), std::nullopt);
  EXPECT_EQ(cache.Note("scraper", std::nullopt, kNoon + 1h), std::nullopt);
}

TEST(AccessCache, ARevokedTokenGainsNothingFromALaterOutage) {
  AccessCache cache;
  cache.Note("scraper", Access::kAllowed, kNoon);
  cache.Note("scraper", Access::kUnauthenticated, kNoon + 5min);
  EXPECT_EQ(cache.Note("scraper", std::nullopt, kNoon + 6min), std::nullopt);
}

TEST(HttpHeaders, OnlyABearerTokenCounts) {
  EXPECT_EQ(BearerTokenIn("bearer  a.b "), "a.b");
  EXPECT_EQ(BearerTokenIn("Basic a.b"), "");
  EXPECT_EQ(BearerTokenIn("Bearer"), "");
}

}  // namespace
}  // namespace nodeledger
