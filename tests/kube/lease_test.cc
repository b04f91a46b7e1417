#include "kube/lease.h"

#include "helpers/fake_api.h"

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

TEST_F(Election, ASilentLeaderStopsAfterSevenSecondsAndIsReplacedAfterTwelve) {
  Leads(a);
  Leads(b);
  clock.Advance(7s);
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
  api.faults = {{.takes = 6s}};
  EXPECT_TRUE(Leads(a));
  clock.Advance(1s);
  EXPECT_FALSE(a.MayLead());
}

TEST_F(Election, ALeaderOutlastsAShortOverloadButNotALongOne) {
  Leads(a);
  api.faults = {{kTooManyRequests, false, 4s}, {kTooManyRequests, false, 4s}};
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
  clock.Advance(12s);
  EXPECT_TRUE(Leads(b));
}

}  // namespace
}  // namespace nodeledger::kube
