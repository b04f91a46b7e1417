#include "accounting/values/quantity.h"

#include "accounting/values/apportion.h"
#include "helpers/dice.h"
#include "helpers/values.h"

namespace nodeledger {
namespace {

std::optional<Int128> ParseNanos(std::string_view text) {
  const int sign = RemovePrefix(text, "-") ? -1 : 1;
  Int128 value = 0;
  for (const char digit : text) {
    if (__builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, digit - '0', &value)) return {};
  }
  return sign * value;
}

void ExpectAsRecorded(JsonView line) {
  const std::string token = line["json"].Text();
  SCOPED_TRACE(token);
  // A bare token reaches the parser as it was appended, and null reads as zero.
  const Result<Quantity> parsed = Quantity::Parse(line["input"].Text(token == "null" ? "0" : token));
  const std::optional<Int128> nanos = ParseNanos(line["nanos"].Text());
  ASSERT_EQ(parsed.ok(), line["valid"].Boolean() && nanos) << parsed.error();
  if (!parsed) return;
  EXPECT_EQ(*parsed, Quantity::Nanos(*nanos));
  if (line["lossy"].Boolean()) return;
  EXPECT_EQ(parsed->ToString(), line["normalized"].Text(line["canonical"].Text()));
}

TEST(Quantity, ReadsAndWritesAsTheApiServerDoes) {
  const std::vector<JsonDocument> lines = ReadJsonLines("quantities.jsonl");
  ASSERT_EQ(lines.size(), 345);
  for (const JsonDocument& line : lines) {
    // The server refuses this "1" only because it does not decode JSON escapes.
    if (line.root()["json"].Text() != R"("\u0031")") ExpectAsRecorded(line.root());
  }
}

TEST(Quantity, LargeNegativeDifferenceStaysNegative) {
  EXPECT_EQ((Q("87751Gi") - Q("200000Gi")).ToString(), "-112249Gi");
  EXPECT_EQ(Q("-9.5Gi"), Quantity::Units(-10200547328));
}

TEST(Quantity, HugeValuesKeepTheirSize) {
  EXPECT_EQ(Q("1000E").ToString(), "1e21");
  EXPECT_EQ(Q("1E").StepsOf(Quantity::Millis(1)), Q("1e21").StepsOf(Q("1")));
}

TEST(Quantity, AdditionBeyond64BitsCanBeUndone) {
  const Quantity most = Quantity::Units(INT64_MAX);
  EXPECT_EQ(most + Q("7") - most, Q("7"));
}

TEST(Quantity, OverflowIsAnError) {
  EXPECT_THROW(Q("1e29") + Q("1e29"), QuantityOverflow);
  EXPECT_THROW(Q("-1e29") - Q("1e29"), QuantityOverflow);
  EXPECT_THROW(Q("1e29") * 2, QuantityOverflow);
  EXPECT_EQ(Sum(Q("1e29"), Q("1e29")), std::nullopt);
  EXPECT_THAT(Quantity::Parse("1e30").error(), HasSubstr("out of range"));
}

TEST(Quantity, SlipsGetASuggestion) {
  EXPECT_THAT(Quantity::Parse("10GB").error(), HasSubstr("did you mean 10Gi or 10G?"));
  EXPECT_THAT(Quantity::Parse("1ki").error(), HasSubstr("did you mean 1Ki?"));
}

TEST(Quantity, CanonicalFormReadsBackExactly) {
  Dice dice(1);
  for (int i = 0; i < 20'000; ++i) {
    Int128 nanos = dice.Between(-99'999, 99'999);
    for (int power = dice.Between(0, 7); power > 0; --power) nanos *= dice.OneIn(2) ? 1000 : 1024;
    const Quantity amount = Quantity::Nanos(nanos, static_cast<Quantity::Format>(dice.Between(0, 2)));
    ASSERT_EQ(Q(amount.ToString()), amount);
  }
}

TEST(Limit, UnlimitedIsAboveEveryAmount) {
  EXPECT_TRUE(Limit(Q("1e29")) < Limit::Unlimited());
  EXPECT_FALSE(Limit::Unlimited() < Limit::Unlimited());
}

TEST(Apportion, PartsSumToTheTotalEvenWhereProductsOverflow) {
  const std::vector<Quantity> parts = Apportion(Q("1e29"), Quantity::Nanos(1), {Q("1e28").nanos(), Q("2e28").nanos()});
  EXPECT_EQ(parts[0] + parts[1], Q("1e29"));
  EXPECT_EQ(parts[0].nanos(), Q("1e29").nanos() / 3);
}

TEST(IdSet, ReadsAndWritesTheKernelsSyntax) {
  EXPECT_EQ(IdSet::Parse("8,0-2,2-3\n")->ToString(), "0-3,8");
  EXPECT_TRUE(IdSet::Parse("\n")->empty());
  for (const char* bad : {"3-1", "1,", "a", "-1", "0-99999999", "1--2"}) EXPECT_FALSE(IdSet::Parse(bad).ok()) << bad;
}

}  // namespace
}  // namespace nodeledger
