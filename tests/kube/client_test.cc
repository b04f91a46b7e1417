// The client's parts that need no server. The rest is in e2e/test_api_client.py.

#include <set>

#include "helpers/values.h"
#include "kube/api_client.h"
#include "kube/backoff.h"
#include "kube/line_buffer.h"

namespace nodeledger::kube {
namespace {

TEST(Backoff, DoublesUpToACapAndStartsAfreshAfterQuiet) {
  const ApiError away(kNoResponse, "");
  const Instant now;
  Backoff backoff;
  for (const auto step : {400ms, 800ms, 1600ms, 3200ms, 5000ms, 5000ms}) {
    const auto wait = backoff.After(away, now);
    EXPECT_TRUE(wait >= step && wait <= 2 * step) << step.count();
  }
  EXPECT_LE(backoff.After(away, now + 3min), 800ms);
}

TEST(Backoff, SpreadsClientsThatFailTogetherAndIsRepeatable) {
  const ApiError away(kNoResponse, "");
  std::set<std::int64_t> tenths;
  for (Instant now; now < Instant(100ns); now += 1ns) {
    const Duration wait = Backoff().After(away, now);
    EXPECT_EQ(wait, Backoff().After(away, now));
    tenths.insert(wait / 100ms);
  }
  EXPECT_THAT(tenths, ElementsAre(4, 5, 6, 7));
}

TEST(Backoff, AsksSeldomForARightThatStaysMissing) {
  const ApiError forbidden(kForbidden, "");
  Backoff backoff;
  Instant now;
  while (now < Instant(40s)) {
    const auto wait = backoff.After(forbidden, now);
    EXPECT_LE(wait, 10s);
    now += wait;
  }
  while (now < Instant(20min)) now += backoff.After(forbidden, now);
  EXPECT_GE(backoff.After(forbidden, now), 50s);
}

TEST(Backoff, AsksSeldomForAKindThatStaysAbsent) {
  const ApiError absent(kNotFound, "");
  Backoff backoff;
  Instant now;
  while (now < Instant(6min)) now += backoff.After(absent, now);
  const auto wait = backoff.After(absent, now);
  EXPECT_TRUE(wait >= 30s && wait <= 60s);
}

TEST(Backoff, WaitsAsLongAsTheServerAsks) { EXPECT_EQ(Backoff().After(ApiError(kTooManyRequests, "", 20s)), 20s); }

TEST(LineBuffer, GivesTheSameLinesWhereverTheStreamIsCut) {
  const std::string_view stream = "one\n\ntwo\nthr";
  for (std::size_t cut = 0; cut <= stream.size(); ++cut) {
    LineBuffer buffer;
    std::vector<std::string> lines;
    for (const auto piece : {stream.substr(0, cut), stream.substr(cut)}) {
      buffer.Feed(piece, [&](const std::string& line) { lines.push_back(line); });
    }
    EXPECT_THAT(lines, ElementsAre("one", "two"));
  }
}

TEST(Urls, NamesStayText) {
  EXPECT_EQ(UrlEncode("a/b?c&d"), "a%2Fb%3Fc%26d");
  EXPECT_EQ(FieldEquals("spec.nodeName", "a,b=c"), R"(spec.nodeName=a\,b\=c)");
}

TEST(Urls, AnIpv6AddressGetsBrackets) {
  EXPECT_EQ(HostAndPort("fd00::1", "10250"), "[fd00::1]:10250");
  EXPECT_EQ(HostAndPort("10.0.0.1", "443"), "10.0.0.1:443");
}

}  // namespace
}  // namespace nodeledger::kube
