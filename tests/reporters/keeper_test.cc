#include "reporters/topology/keeper.h"

#include "helpers/fake_api.h"

namespace nodeledger {
namespace {

TopologyObject WithFreeCpus(int free) {
  return {.name = "n", .zones = {{.name = "node-0", .resources = {{kCpu, Q("8"), Q("7"), Quantity::Units(free)}}}}};
}

class Keeping : public testing::Test {
 protected:
  Keeping() {
    testing::internal::CaptureStderr();
    keeper.Prepare(api);
    Publish(7);
  }
  ~Keeping() override { testing::internal::GetCapturedStderr(); }

  // Both return the requests that it took.
  std::vector<std::string> Publish(int free) {
    keeper.Offer(WithFreeCpus(free), {});
    return Turn();
  }

  std::vector<std::string> Turn(const WatchNews& watch = {}) {
    failure = ErrorOf([&] { turn = keeper.Reconcile(api, watch, status); });
    return api.TakeRequests();
  }

  std::vector<std::string> TurnAfterOverwrite() {
    api.Edit(path, R"({"zones":[],"metadata":{"managedFields":[{"manager":"rival","fieldsV1":{"f:zones":{}}}]}})");
    return Turn({api.VersionOf(path)});
  }

  [[nodiscard]] bool Shows(int free) const {
    const JsonDocument stored = api.Stored(path);
    return DecodeTopology(stored.root()).Shows(WithFreeCpus(free));
  }

  FakeClock clock;
  FakeApi api{clock};
  const std::string path = TopologyPath("n");
  TopologyKeeper keeper{TopologyFormat(), "n", clock};
  PublishStatus status;
  Reconciler::Turn turn;
  std::string failure;
};

TEST_F(Keeping, AChangeIsOneRequestAndNoChangeIsNone) {
  EXPECT_THAT(Publish(5), ElementsAre("PATCH"));
  EXPECT_TRUE(Shows(5) && status.health);
  EXPECT_FALSE(keeper.Offer(WithFreeCpus(5), {}));
  EXPECT_THAT(Turn(), IsEmpty());
}

TEST_F(Keeping, AWatchThatLagsBehindOurOwnWritesCausesNoRequest) {
  const std::string first = api.VersionOf(path);
  Publish(5);
  EXPECT_THAT(Turn({first}), IsEmpty());
}

TEST_F(Keeping, AConflictIsReadAndWrittenAgain) {
  api.Edit(path, R"({"metadata":{"labels":{"theirs":"kept"}}})");
  EXPECT_THAT(Publish(5), ElementsAre("PATCH", "GET", "PATCH"));
  EXPECT_TRUE(Shows(5));
  EXPECT_THAT(api.objects[path], HasSubstr("kept"));
}

TEST_F(Keeping, EndlessConflictsEndInAFailure) {
  for (int i = 0; i < 10; ++i) api.faults.insert(api.faults.end(), {{kube::kConflict}, {}});
  EXPECT_EQ(Publish(5).size(), 11);
  EXPECT_EQ(failure, "HTTP 409");
}

TEST_F(Keeping, AnOverloadIsLeftToThePublishersBackoff) {
  api.faults = {{kube::kTooManyRequests}};
  EXPECT_THAT(Publish(5), ElementsAre("PATCH"));
  EXPECT_EQ(failure, "HTTP 429");
  EXPECT_THAT(Turn(), ElementsAre("GET", "PATCH"));
}

TEST_F(Keeping, OurOwnWritesWithoutAReplyAreNoRival) {
  for (int free = 6; free > 0; --free) {
    api.faults = {{kube::kNoResponse, true}};
    Publish(free);
    ASSERT_THAT(Turn(), ElementsAre("GET"));
  }
  EXPECT_THAT(Publish(0), ElementsAre("PATCH"));
}

TEST_F(Keeping, ADeletedObjectIsCreatedAgain) {
  api.objects.clear();
  EXPECT_THAT(Turn({""}), ElementsAre("GET", "POST"));
}

TEST_F(Keeping, ARivalIsYieldedToUntilItFallsSilent) {
  for (int repair = 0; repair < 3; ++repair) ASSERT_THAT(TurnAfterOverwrite(), ElementsAre("GET", "PATCH"));
  EXPECT_THAT(TurnAfterOverwrite(), ElementsAre("GET"));
  EXPECT_THAT(status.health.error(), HasSubstr("rival keeps writing"));
  EXPECT_EQ(turn.again, clock.Now() + 30s);
  clock.Advance(30s);
  EXPECT_THAT(Turn(), ElementsAre("PATCH"));
  EXPECT_TRUE(status.health);
}

TEST_F(Keeping, AStoreThatWentBackInTimeIsFoundWithinAMinute) {
  const auto backup = api.objects;
  Publish(5);
  api.objects = backup;
  clock.Advance(59s);
  EXPECT_THAT(Turn(), IsEmpty());
  clock.Advance(1s);
  EXPECT_THAT(Turn(), ElementsAre("GET", "PATCH"));
  EXPECT_TRUE(Shows(5));
}

TEST_F(Keeping, ARoleWithoutPatchGetsUpdates) {
  api.faults = {{kube::kForbidden}};
  EXPECT_THAT(Publish(5), ElementsAre("PATCH", "GET", "PUT"));
  EXPECT_THAT(Publish(4), ElementsAre("GET", "PUT"));
  EXPECT_TRUE(Shows(4));
}

TEST_F(Keeping, WithNothingToPublishTheObjectIsLeftAlone) {
  keeper.Offer(std::nullopt, {});
  EXPECT_THAT(TurnAfterOverwrite(), IsEmpty());
  EXPECT_FALSE(turn.was_attempted);
}

TEST_F(Keeping, AShadowOnlyCompares) {
  ShadowKeeper shadow(TopologyFormat(), "n", clock);
  shadow.Offer(WithFreeCpus(5), {});
  shadow.Reconcile(api, {}, status);
  EXPECT_THAT(api.TakeRequests(), ElementsAre("GET"));
  EXPECT_EQ(status.shadow_differences, 1);
}

}  // namespace
}  // namespace nodeledger
