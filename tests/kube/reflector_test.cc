#include "kube/reflector.h"

#include "helpers/fake_api.h"
#include "kube/cache.h"

namespace nodeledger::kube {
namespace {

std::string Named(const std::string& name, const std::string& version = "") {
  return JsonOutput::Object()
      .Set("metadata", JsonOutput::Object().Set("name", name).Set("resourceVersion", version))
      .Compact();
}

void Deliver(const WatchHandler& watch, const char* type, const std::string& object) {
  const JsonDocument document = JsonDocument::Parse(object);
  watch.event(type, document.root());
}

class Reflecting : public testing::Test {
 protected:
  Reflecting() { api.Edit("/v2/pods/a", Named("a")); }

  [[nodiscard]] std::set<std::string> Names() const {
    std::set<std::string> names;
    for (const auto& name : cache.Read().objects) names.insert(*name);
    return names;
  }

  // A watch that lasts that long, and then fails.
  FakeApi::WatchScript FailingAfter(Duration time, long status) {
    return [this, time, status](const WatchHandler& /*watch*/) {
      clock.Advance(time);
      throw ApiError(status, "failed");
    };
  }

  FakeClock clock;
  FakeApi api{clock};
  Cache<std::string> cache{Shared([](JsonView object) { return object["metadata"]["name"].Text(); })};
  Reflector reflector{api, clock, {"/v2/pods", "spec.nodeName=n", {"/v1/pods"}}, cache};
};

TEST_F(Reflecting, AWatchThatEndsIsResumedFromItsLastVersion) {
  api.watches = {[](const WatchHandler& watch) {
    Deliver(watch, "ADDED", Named("b", "12"));
    Deliver(watch, "DELETED", Named("a", "13"));
    Deliver(watch, "BOOKMARK", Named("", "20"));
  }};
  reflector.ListAndWatch({});
  EXPECT_THAT(api.TakeRequests(), ElementsAre("LIST /v2/pods at 0", "WATCH /v2/pods at 11", "WATCH /v2/pods at 20"));
  EXPECT_THAT(Names(), ElementsAre("b"));
}

TEST_F(Reflecting, ACutConnectionIsReopenedAtOnceAndIsNoFailure) {
  api.watches = {FailingAfter(1min, kNoResponse), FailingAfter(1min, kNoResponse)};
  EXPECT_EQ(reflector.ListAndWatch({}), 0s);
  EXPECT_FALSE(cache.Read().health.error);
  reflector.ListAndWatch({});
  EXPECT_THAT(api.TakeRequests(), ElementsAre("LIST /v2/pods at 0", "WATCH /v2/pods at 11", "WATCH /v2/pods at 11"));
}

TEST_F(Reflecting, AConnectionThatIsCutAtOnceIsAFailure) {
  api.watches = {FailingAfter(0s, kNoResponse)};
  EXPECT_GE(reflector.ListAndWatch({}), 400ms);
  EXPECT_TRUE(cache.Read().health.error);
}

TEST_F(Reflecting, AWatchResumesAfterA429) {
  api.faults = {{}, {kTooManyRequests}};
  api.watches = {FailingAfter(1min, kNoResponse)};
  reflector.ListAndWatch({});
  reflector.ListAndWatch({});
  EXPECT_THAT(api.TakeRequests(), ElementsAre("LIST /v2/pods at 0", "WATCH /v2/pods at 11", "WATCH /v2/pods at 11"));
  const WatchHealth health = cache.Read().health;
  EXPECT_TRUE(!health.error && health.answered_since);
}

// The watch has delivered "b" at version 12 and a bookmark at 20, and then the API server was away.
class AfterAnOutage : public Reflecting {
 protected:
  AfterAnOutage() {
    api.watches = {[](const WatchHandler& watch) {
      Deliver(watch, "ADDED", Named("b", "12"));
      Deliver(watch, "BOOKMARK", Named("", "20"));
    }};
    reflector.ListAndWatch({});
    api.TakeRequests();
    api.last_version = 30;
  }

  static FakeApi::WatchScript Replaying(const std::vector<std::string>& objects) {
    return [objects](const WatchHandler& watch) {
      EXPECT_EQ(watch.length, WatchHandler::Length::kReplayOnly);
      for (const std::string& object : objects) Deliver(watch, "ADDED", object);
    };
  }

  std::vector<std::string> NextRequests() {
    reflector.ListAndWatch({});
    return api.TakeRequests();
  }
};

TEST_F(AfterAnOutage, AWatchResumesFromItsLastChangeIfTheServerReplaysThat) {
  api.watches = {Replaying({Named("b", "12"), Named("c", "15")})};
  EXPECT_THAT(NextRequests(), ElementsAre("WATCH /v2/pods at 11", "WATCH /v2/pods at 12"));
  EXPECT_THAT(Names(), ElementsAre("a", "b"));
}

TEST_F(AfterAnOutage, AStoreThatGaveTheVersionToAnotherChangeIsListed) {
  api.watches = {Replaying({Named("c", "12"), Named("b", "12")})};
  EXPECT_THAT(NextRequests(), ElementsAre("WATCH /v2/pods at 11", "LIST /v2/pods at 20", "WATCH /v2/pods at 30"));
  EXPECT_THAT(Names(), ElementsAre("a"));
}

TEST_F(AfterAnOutage, AStoreThatReplaysNothingIsListedAndSoIsOneWithoutAChangeSinceItsList) {
  api.watches = {Replaying({})};
  EXPECT_THAT(NextRequests(), ElementsAre("WATCH /v2/pods at 11", "LIST /v2/pods at 20", "WATCH /v2/pods at 30"));
  EXPECT_THAT(Names(), ElementsAre("a"));
  EXPECT_THAT(NextRequests(), ElementsAre("LIST /v2/pods at 30", "WATCH /v2/pods at 30"));
}

TEST_F(AfterAnOutage, TheCheckIsRepeatedUntilTheServerAnswers) {
  for (const long status : {kUnavailable, kTooManyRequests, kNoResponse}) {
    api.faults = {{status}};
    EXPECT_THAT(NextRequests(), ElementsAre("WATCH /v2/pods at 11"));
    EXPECT_TRUE(cache.Read().health.error);
  }
}

TEST_F(AfterAnOutage, AListThatFindsTheServerUnavailableStaysCheap) {
  api.faults = {{kGone}, {kUnavailable}, {kUnavailable}};
  NextRequests();
  EXPECT_THAT(NextRequests(), ElementsAre("LIST /v2/pods at 20"));
  EXPECT_THAT(NextRequests(), ElementsAre("LIST /v2/pods at 20"));
}

TEST_F(Reflecting, AKindWhoseWatchDoesNotReplayIsListedAgain) {
  Reflector forgetful(api, clock, {.path = "/v2/pods", .replays_changes = false}, cache);
  api.watches = {FailingAfter(1min, kNoResponse)};
  forgetful.ListAndWatch({});
  api.TakeRequests();
  forgetful.ListAndWatch({});
  EXPECT_EQ(api.TakeRequests().front(), "LIST /v2/pods at 11");
}

TEST_F(Reflecting, AStoreThatSeemsWrongIsListedAgain) {
  api.watches = {[this](const WatchHandler& /*watch*/) { cache.Reconnect(); }};
  EXPECT_EQ(reflector.ListAndWatch({}), 0s);
  api.TakeRequests();
  reflector.ListAndWatch({});
  EXPECT_EQ(api.TakeRequests().front(), "LIST /v2/pods at 11");
}

TEST_F(Reflecting, AnOldWatchThatExpiresIsRoutineAndTheNextListReplacesAll) {
  api.watches = {FailingAfter(5min, kGone), FailingAfter(5min, kGone)};
  reflector.ListAndWatch({});
  EXPECT_FALSE(cache.Read().health.error);
  api.objects.clear();
  api.Edit("/v2/pods/b", Named("b"));
  reflector.ListAndWatch({});
  EXPECT_THAT(Names(), ElementsAre("b"));
}

TEST_F(Reflecting, AWatchThatExpiresAtOnceIsAFailure) {
  api.watches = {FailingAfter(1s, kGone)};
  reflector.ListAndWatch({});
  EXPECT_EQ(cache.Read().health.error.value().status(), kGone);
}

TEST_F(Reflecting, AnOverloadedServerIsWaitedForAndTheObjectsStay) {
  reflector.ListAndWatch({});
  api.faults = {{.status = kTooManyRequests, .retry_after = 20s}};
  EXPECT_EQ(reflector.ListAndWatch({}), 20s);
  EXPECT_THAT(Names(), ElementsAre("a"));
  EXPECT_EQ(cache.Read().health.error.value().status(), kTooManyRequests);
}

TEST_F(Reflecting, AVersionThatTheServerFindsTooNewIsDropped) {
  api.watches = {FailingAfter(5min, kGone)};
  reflector.ListAndWatch({});
  api.TakeRequests();
  api.faults = {{504}, {kForbidden}};
  reflector.ListAndWatch({});
  reflector.ListAndWatch({});
  EXPECT_THAT(api.TakeRequests(), ElementsAre("LIST /v2/pods at 11", "LIST /v2/pods at "));
}

TEST_F(Reflecting, AServerThatEndsEachWatchAtOnceIsNotHammered) {
  api.watches.assign(5, [](const WatchHandler& /*watch*/) {});
  EXPECT_GE(reflector.ListAndWatch({}), 400ms);
  EXPECT_EQ(api.watches.size(), 4);
}

TEST_F(Reflecting, OnlyAWatchAfterChangesExpectsMore) {
  using enum WatchHandler::Length;
  std::vector<WatchHandler::Length> lengths;
  const auto with_events = [&](int count) {
    return [&, count](const WatchHandler& watch) {
      lengths.push_back(watch.length);
      for (int i = 0; i < count; ++i) Deliver(watch, "BOOKMARK", Named("", "20"));
    };
  };
  api.watches = {with_events(2), with_events(1), with_events(1)};
  reflector.ListAndWatch({});
  EXPECT_THAT(lengths, ElementsAre(kShort, kLong, kShort));
}

TEST_F(Reflecting, AnOlderApiVersionIsUsedOnlyWhileTheNewerIsMissing) {
  api.faults = {{kNotFound}};
  api.watches = {FailingAfter(5min, kGone)};
  reflector.ListAndWatch({});
  EXPECT_THAT(api.TakeRequests(), ElementsAre("LIST /v2/pods at 0", "LIST /v1/pods at 0", "WATCH /v1/pods at 11"));
  reflector.ListAndWatch({});
  EXPECT_EQ(api.TakeRequests().front(), "LIST /v2/pods at 11");
}

}  // namespace
}  // namespace nodeledger::kube
