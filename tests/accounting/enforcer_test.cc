#include "accounting/enforcement/enforcer.h"

#include "accounting/enforcement/budget_receiver.h"
#include "helpers/node.h"

namespace nodeledger {
namespace {

IssuedBudget HalfACpu(std::int64_t serial, std::int64_t term = 1) {
  return {{term, serial},
          90s,
          {.quotas = {{.id = "quota", .ceiling = Q("500m"), .weight = Q("1"), .is_limiting = true}},
           .pods = {{"a", 0, Q("500m"), Q("500m"), Q("500m")}}}};
}

// One pod without a limit, whose cpu.max takes what the enforcer writes.
class Enforcing : public testing::Test {
 protected:
  Enforcing() {
    receiver.Receive({}, now);
    receiver.Receive(HalfACpu(1), now);
  }

  Enforcer::Step TickAfter(Duration time) {
    now += time;
    receiver.Expire(now);
    const auto read = [this](const std::string& /*path*/) {
      if (!is_readable) throw std::runtime_error("cannot read");
      return file;
    };
    Enforcer::Step step = enforcer.Tick(receiver.budget(), &ledger, read, now);
    for (const Enforcer::Write& write : step.writes) {
      if (is_writable) file->max = write.value;
      if (!is_writable) enforcer.NoteFailure(write.uid, "cannot write", now);
    }
    return step;
  }

  Instant now = Instant() + 1h;
  Ledger ledger = LedgerWithCgroups({RunningPod("a")});
  std::optional<CpuState> file = CpuState{{.path = "a"}, {.period = 100ms}};
  bool is_readable = true;
  bool is_writable = true;
  BudgetReceiver receiver{"node"};
  Enforcer enforcer{{}, false};
};

TEST_F(Enforcing, ACapIsSavedWrittenAndAnnouncedOnce) {
  const Enforcer::Step first = TickAfter(0s);
  EXPECT_EQ(file->max.quota, 50ms);
  EXPECT_EQ(enforcer.Saved().at("a").original.quota, std::nullopt);
  EXPECT_EQ(first.changes.at(0).cap, (Cap{Q("500m"), "quota"}));
  const Enforcer::Step second = TickAfter(2s);
  EXPECT_TRUE(second.writes.empty() && second.changes.empty());
}

TEST_F(Enforcing, ACapIsUndoneWhenItsBudgetExpires) {
  TickAfter(89s);
  EXPECT_EQ(file->max.quota, 50ms);
  const Enforcer::Step step = TickAfter(1s);
  EXPECT_EQ(file->max.quota, std::nullopt);
  EXPECT_TRUE(step.writes.at(0).is_undo);
  EXPECT_EQ(step.changes.at(0).cap, std::nullopt);
  TickAfter(2s);
  EXPECT_TRUE(enforcer.IsIdle());
}

TEST_F(Enforcing, OnlyANewSerialRenewsABudget) {
  receiver.Receive(HalfACpu(2), now + 40s);
  receiver.Receive(HalfACpu(2), now + 80s);
  TickAfter(129s);
  EXPECT_EQ(file->max.quota, 50ms);
  TickAfter(1s);
  EXPECT_EQ(file->max.quota, std::nullopt);
}

TEST_F(Enforcing, AnOlderBudgetIsIgnoredWhileANewerIsInForce) {
  receiver.Receive(HalfACpu(9), now);
  receiver.Receive(HalfACpu(7), now + 80s);
  TickAfter(90s);
  EXPECT_EQ(file->max.quota, std::nullopt);
  receiver.Receive(HalfACpu(8), now);
  TickAfter(1s);
  EXPECT_EQ(file->max.quota, 50ms);
}

TEST_F(Enforcing, WhatIsFoundAtTheStartIsNotAppliedUntilItIsRenewed) {
  receiver = BudgetReceiver("node");
  receiver.Receive(HalfACpu(7), now);
  receiver.Renew({{1, 8}, 90s}, now);
  EXPECT_THAT(TickAfter(0s).writes, IsEmpty());
  receiver.Renew({{2, 1}, 90s}, now);
  TickAfter(89s);
  EXPECT_EQ(file->max.quota, 50ms);
}

TEST_F(Enforcing, ARenewalThatLeavesTheNodeOutOrComesFromAnEarlierTermRenewsNothing) {
  receiver.Renew({}, now);
  receiver.Renew({{3, 1}, 90s, {"node"}}, now + 40s);
  receiver.Renew({{2, 9}, 90s}, now + 50s);
  TickAfter(90s);
  EXPECT_EQ(file->max.quota, std::nullopt);
}

TEST_F(Enforcing, AFormerLeadersLateBudgetIsNeitherTakenNorRenewed) {
  receiver.Renew({{2, 1}, 90s}, now);
  receiver.Receive(HalfACpu(5, 1), now + 10s);
  receiver.Renew({{2, 2}, 90s}, now + 30s);
  TickAfter(90s);
  EXPECT_EQ(file->max.quota, std::nullopt);
}

TEST_F(Enforcing, AFailedWriteIsReportedAndTriedAgainAfterARest) {
  is_writable = false;
  TickAfter(0s);
  EXPECT_EQ(enforcer.States().at("a"), (PodEnforcement{.spared = "cannot write", .is_left_alone = true}));
  is_writable = true;
  EXPECT_THAT(TickAfter(4s).writes, IsEmpty());
  EXPECT_EQ(TickAfter(1s).changes.size(), 1);
  EXPECT_EQ(file->max.quota, 50ms);
}

TEST_F(Enforcing, AnUndoThatCannotReadKeepsTheOriginalUntilItCan) {
  TickAfter(0s);
  is_readable = false;
  TickAfter(90s);
  EXPECT_EQ(enforcer.Saved().size(), 1);
  is_readable = true;
  TickAfter(2s);
  EXPECT_EQ(file->max.quota, std::nullopt);
}

TEST_F(Enforcing, AnUndoThatFailsIsTriedAgain) {
  TickAfter(0s);
  is_writable = false;
  TickAfter(90s);
  EXPECT_EQ(file->max.quota, 50ms);
  is_writable = true;
  TickAfter(2s);
  EXPECT_EQ(file->max.quota, std::nullopt);
}

TEST_F(Enforcing, ACgroupThatHasGoneIsForgotten) {
  TickAfter(0s);
  file.reset();
  EXPECT_THAT(TickAfter(2s).writes, IsEmpty());
  EXPECT_THAT(enforcer.Saved(), IsEmpty());
}

TEST_F(Enforcing, AProgramThatKeepsWritingIsLeftToIt) {
  for (int overwrite = 0; overwrite < 4; ++overwrite) {
    ASSERT_EQ(TickAfter(2s).writes.size(), 1);
    file->max.quota = 200ms;
  }
  EXPECT_THAT(TickAfter(2s).writes, IsEmpty());
  EXPECT_THAT(enforcer.States().at("a").spared, HasSubstr("another program"));
}

TEST_F(Enforcing, ADryRunWritesNothing) {
  enforcer = Enforcer({}, true);
  const Enforcer::Step step = TickAfter(0s);
  EXPECT_THAT(step.writes, IsEmpty());
  EXPECT_TRUE(step.changes.at(0).is_dry_run);
}

}  // namespace
}  // namespace nodeledger
