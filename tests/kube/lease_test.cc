#include "kube/lease.h"

#include "helpers/fake_api.h"
#include "kube/tenure.h"
#include "support/sleep.h"

namespace nodeledger::kube {
namespace {

class Election : public testing::Test {
 protected:
  static bool Leads(Lease& candidate) {
    candidate.TryToHold();
    return candidate.MayLead();
  }

  FakeClock clock;
  FakeApi api{clock};
  Lease a{api, clock, {"ns", "lease", "a"}};
  Lease b{api, clock, {"ns", "lease", "b"}};
  const std::string path = LeasesIn("ns") + "/lease";
};

TEST_F(Election, TheFirstLeadsAndRenewsWithOneRequest) {
  EXPECT_TRUE(Leads(a));
  EXPECT_THAT(api.TakeRequests(), ElementsAre("GET", "POST"));
  EXPECT_TRUE(Leads(a));
  EXPECT_THAT(api.TakeRequests(), ElementsAre("PATCH"));
}

TEST_F(Election, ALeaseThatIsRenewedNeverPasses) {
  for (int turn = 0; turn < 30; ++turn) {
    ASSERT_TRUE(Leads(a));
    ASSERT_FALSE(Leads(b));
    clock.Advance(2s);
  }
  EXPECT_EQ(b.holder(), "a");
}

TEST_F(Election, ASilentLeaderStopsAfterTenSecondsAndIsReplacedAfterFifteen) {
  Leads(a);
  Leads(b);
  clock.Advance(10s);
  EXPECT_FALSE(a.MayLead());
  clock.Advance(4s);
  EXPECT_FALSE(Leads(b));
  clock.Advance(1s);
  EXPECT_TRUE(Leads(b));
  EXPECT_FALSE(Leads(a));
  const JsonDocument lease = api.Stored(path);
  EXPECT_EQ(lease.root()["spec"]["leaseTransitions"].Integer(), 1);
}

TEST_F(Election, ASlowRenewalCountsFromWhenItBegan) {
  Leads(a);
  api.faults = {{.takes = 9s}};
  EXPECT_TRUE(Leads(a));
  clock.Advance(1s);
  EXPECT_FALSE(a.MayLead());
}

TEST_F(Election, ALeaderOutlastsAShortOverloadButNotALongOne) {
  Leads(a);
  api.faults = {{kTooManyRequests, false, 5s}, {kTooManyRequests, false, 5s}};
  EXPECT_EQ(a.TryToHold().error(), "HTTP 429");
  EXPECT_TRUE(a.MayLead());
  EXPECT_FALSE(Leads(a));
  EXPECT_TRUE(Leads(a));
}

TEST_F(Election, LosingARaceIsNoFailure) {
  api.faults = {{}, {kConflict}};
  EXPECT_TRUE(a.TryToHold());
  EXPECT_FALSE(a.MayLead());
}

TEST_F(Election, ARenewalWhoseReplyIsLostKeepsTheLease) {
  Leads(a);
  api.faults = {{kNoResponse, true}};
  EXPECT_FALSE(a.TryToHold());
  clock.Advance(6s);
  EXPECT_TRUE(Leads(a));
  clock.Advance(6s);
  EXPECT_TRUE(a.MayLead());
}

TEST_F(Election, AReleasedLeasePassesAtOnce) {
  Leads(a);
  Leads(b);
  EXPECT_TRUE(a.Release());
  EXPECT_TRUE(Leads(b));
}

TEST_F(Election, ADeletedLeaseStillHasToExpire) {
  Leads(a);
  Leads(b);
  api.objects.clear();
  EXPECT_FALSE(Leads(b));
  clock.Advance(15s);
  EXPECT_TRUE(Leads(b));
}

TEST(Tenure, ATimerEndsItAndNoRenewalRevivesIt) {
  Tenure tenure(std::chrono::steady_clock::now() + 20ms);
  EXPECT_FALSE(Sleep(1min, tenure.token()));
  EXPECT_FALSE(tenure.ExtendTo(std::chrono::steady_clock::now() + 1h));
}

TEST(Tenure, ItIsOverAtItsDeadlineEvenBeforeTheTimerRuns) {
  Tenure tenure(std::chrono::steady_clock::now() + 1h);
  EXPECT_TRUE(tenure.Lasts());
  EXPECT_FALSE(tenure.ExtendTo(std::chrono::steady_clock::now()));
  EXPECT_FALSE(tenure.ExtendTo(std::chrono::steady_clock::now() + 1h));
}

}  // namespace
}  // namespace nodeledger::kube
