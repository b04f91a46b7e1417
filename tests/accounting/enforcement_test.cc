#include "accounting/enforcement/cap_guard.h"
#include "accounting/enforcement/division.h"
#include "helpers/dice.h"
#include "helpers/values.h"

namespace nodeledger {
namespace {

struct RandomForest {
  explicit RandomForest(Dice& dice) {
    const auto amount = [&dice](int most) { return Quantity::Millis(dice.Between(0, most)); };
    for (int i = dice.Between(1, 8); i > 0; --i) {
      Branch branch{.guarantee = amount(900), .weight = amount(5000)};
      if (!branches.empty()) branch.parent = dice.Between(0, static_cast<int>(branches.size()) - 1);
      if (branches.empty() || dice.OneIn(2)) branch.limit = amount(4000);
      branches.push_back(branch);
    }
    for (int i = dice.Between(1, 20); i > 0; --i) {
      wants.push_back({.branch = static_cast<std::size_t>(dice.Between(0, static_cast<int>(branches.size()) - 1)),
                       .floor = amount(100),
                       .demand = amount(1000),
                       .weight = amount(500)});
    }
  }

  std::vector<Branch> branches;
  std::vector<Want> wants;
};

TEST(Division, KeepsEveryLimitAndFloorAndWastesNothing) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const auto [branches, wants] = RandomForest(dice);
    const Division division = Divide(branches, wants);

    std::vector<Quantity> given(branches.size());
    std::vector<Quantity> floors(branches.size());
    for (std::size_t i = 0; i < wants.size(); ++i) {
      for (std::optional at = wants[i].branch; at; at = branches[*at].parent) {
        given[*at] += division.wants[i].share;
        floors[*at] += std::min(wants[i].floor, wants[i].demand);
      }
    }
    for (std::size_t i = 0; i < wants.size(); ++i) {
      const Quantity share = division.wants[i].share;
      ASSERT_TRUE(share >= std::min(wants[i].floor, wants[i].demand) && share <= wants[i].demand);
      bool is_some_limit_full = false;
      for (std::optional at = wants[i].branch; at; at = branches[*at].parent) {
        if (!branches[*at].limit) continue;
        // Floors beyond a lower limit are still counted in full above it.
        ASSERT_LE(given[*at], std::max(*branches[*at].limit, floors[*at]));
        is_some_limit_full = is_some_limit_full || given[*at] >= *branches[*at].limit;
      }
      ASSERT_TRUE(share == wants[i].demand || is_some_limit_full);
    }
  }
}

TEST(Division, AbsurdAmountsDoNotOverflow) {
  const Want greedy{.floor = Q("1e29"), .demand = Q("1"), .weight = Q("1e29")};
  const Division division =
      Divide({{.limit = Q("1e29")}, {.parent = 0, .guarantee = Q("1e29"), .weight = Q("1e29")}}, {greedy, greedy});
  EXPECT_EQ(division.wants[1].share, Q("1"));
}

// A pod limited to 500m, whose file takes whatever the guard aims at.
class Guarding : public testing::Test {
 protected:
  std::optional<std::chrono::microseconds> Step(const std::optional<Quantity>& cap, const char* declared = "500m") {
    guard.Observe(file, Q(declared), Instant());
    const std::optional<CpuMax> value = guard.ValueToWrite(cap, Q("0"), file);
    if (value) file.max = *value;
    return value ? value->quota : std::nullopt;
  }

  CpuState file{.max = {50ms, 100ms}};
  CapGuard guard;
};

TEST_F(Guarding, WritesOnlyOnARealDifference) {
  EXPECT_EQ(Step(Q("250m")), 25ms);
  EXPECT_EQ(Step(Q("250m")), std::nullopt);
  EXPECT_EQ(Step(Q("252m")), std::nullopt);
  EXPECT_EQ(Step(Q("9")), 50ms);
  EXPECT_EQ(Step(std::nullopt), std::nullopt);
  EXPECT_EQ(guard.saved(), std::nullopt);
}

TEST_F(Guarding, TheKernelsSmallestQuotaIsRespected) { EXPECT_EQ(Step(Q("5m")), 1ms); }

TEST_F(Guarding, ThePeriodStays) {
  file.max = {10ms, 20ms};
  EXPECT_EQ(Step(Q("250m")), 5ms);
  EXPECT_EQ(file.max.period, 20ms);
}

TEST_F(Guarding, BothValuesAreOursUntilAWriteIsSeenToHaveLanded) {
  Step(Q("250m"));
  Step(Q("300m"));
  EXPECT_THAT(guard.saved().value().ours, ElementsAre(CpuMax{25ms, 100ms}, CpuMax{30ms, 100ms}));
}

TEST_F(Guarding, AResizeToTheValueOfTheCapIsNotUndone) {
  Step(Q("250m"));
  Step(Q("250m"), "250m");
  EXPECT_EQ(Step(std::nullopt, "250m"), std::nullopt);
}

TEST_F(Guarding, ARecreatedCgroupIsNotUndone) {
  Step(Q("250m"));
  file.sample.inode = 2;
  EXPECT_EQ(Step(std::nullopt), std::nullopt);
}

TEST(CapGuard, OurOwnFailedWritesAreNoOtherProgram) {
  const CpuState uncapped{.max = {.period = 100ms}};
  CapGuard guard;
  for (int attempt = 0; attempt < 10; ++attempt) {
    guard.Observe(uncapped, std::nullopt, Instant(attempt * 5s));
    ASSERT_FALSE(guard.IsContended());
    ASSERT_TRUE(guard.ValueToWrite(Quantity::Millis(250), Quantity(), uncapped));
    guard.NoteFailure();
  }
}

}  // namespace
}  // namespace nodeledger
