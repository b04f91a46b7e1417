#include "helpers/dice.h"
#include "helpers/values.h"
#include "support/yaml.h"
#include "support/yaml_output.h"

namespace nodeledger {
namespace {

std::string AsJson(const std::string& yaml) {
  const JsonDocument document = ParseYaml(yaml);
  return Serialize(document.root());
}

TEST(Yaml, ResolvesAnchorsAndMerges) {
  EXPECT_EQ(AsJson("a: &x {p: 1, q: 2}\nb: {q: 3, <<: *x}"), R"({"a":{"p":"1","q":"2"},"b":{"p":"1","q":"3"}})");
}

TEST(Yaml, AFieldErrorNamesItsLineAndPath) {
  const JsonDocument document = ParseYaml("# note\nspec:\n  items:\n  - size: big\n");
  EXPECT_EQ(ErrorOf([&] { return document.root()["spec"]["items"].Items()[0]["size"].Integer(); }),
            "line 4: spec.items[0].size: \"big\" is not a whole number");
}

TEST(Yaml, RefusesRunawayAliasesAndNesting) {
  std::string aliases = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 10; ++level) {
    aliases += "a" + std::to_string(level) + ": &a" + std::to_string(level) + " [";
    for (int i = 0; i < 10; ++i) aliases += "*a" + std::to_string(level - 1) + ", ";
    aliases += "]\n";
  }
  EXPECT_THAT(ErrorOf([&] { return AsJson(aliases); }), HasSubstr("more than a million"));
  EXPECT_THAT(ErrorOf([] { return AsJson(std::string(200, '[') + std::string(200, ']')); }), HasSubstr("100 deep"));
  EXPECT_THAT(ErrorOf([] { return AsJson(","); }), HasSubstr("line 1"));
}

TEST(Json, AFractionKeepsItsSpelling) {
  const JsonDocument document = JsonDocument::Parse(R"({"cpu": 0.1000000000000000001})");
  EXPECT_EQ(document.root()["cpu"].Text(), "0.1000000000000000001");
}

TEST(Json, ACopiedNumberStaysANumberUnlessThatWouldRoundIt) {
  const JsonDocument document =
      JsonDocument::Parse(R"([1.5,"1.5",-0.001,18446744073709551615,0.1000000000000000001,1e999,true])");
  EXPECT_EQ(Serialize(document.root()),
            R"([1.5,"1.5",-0.001,18446744073709551615,"0.1000000000000000001","1e999",true])");
}

std::string RandomText(Dice& dice) {
  const std::vector<std::string> pieces = {"a",
                                           "on",
                                           "null",
                                           "~",
                                           "1e3",
                                           "0123",
                                           ": ",
                                           " #",
                                           "-",
                                           "\"",
                                           "'",
                                           "\\",
                                           "\\ud83d",
                                           "\n",
                                           "\t",
                                           " ",
                                           "{",
                                           "]",
                                           "\x7f",
                                           "\u0085",
                                           "\u00e9",
                                           "\u2028",
                                           "\uFEFF",
                                           "\uFFFE",
                                           "\U0001F600",
                                           std::string(1, '\0'),
                                           std::string(1100, 'k')};
  std::string text;
  for (int i = dice.Between(0, 3); i > 0; --i) text += pieces[dice.Between(0, static_cast<int>(pieces.size()) - 1)];
  return text;
}

JsonOutput RandomValue(Dice& dice, int depth) {
  if (depth == 0 || dice.OneIn(3)) return RandomText(dice);
  const bool is_list = dice.OneIn(2);
  JsonOutput value = is_list ? JsonOutput::Array() : JsonOutput::Object();
  for (int i = dice.Between(0, 3); i > 0; --i) {
    if (is_list) value.Append(RandomValue(dice, depth - 1));
    if (!is_list) value.Set(RandomText(dice), RandomValue(dice, depth - 1));
  }
  return value;
}

TEST(Writers, AnyTextComesBackWholeFromJsonAndFromYaml) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    Dice dice(seed);
    const JsonOutput value = JsonOutput::Object().Set("top", RandomValue(dice, 3));
    const JsonDocument json = JsonDocument::Parse(value.Compact());
    ASSERT_EQ(AsJson(ToYaml(value)), Serialize(json.root())) << "seed " << seed << '\n' << ToYaml(value);
    const std::string text = RandomText(dice);
    const JsonDocument alone = JsonDocument::Parse(JsonOutput(text).Compact());
    ASSERT_EQ(alone.root().Text(), text);
  }
}

TEST(Writers, YamlHasCommentsAndNumbersThatEveryReaderKnows) {
  const JsonOutput value = JsonOutput::Object().Set("a", 1e-5).Set("b", ArrayOf(std::vector{"x", "no"})).Set("c", {});
  EXPECT_EQ(ToYaml(value, {{"b", "from\na file"}}), "a: 1.0e-05\nb: [x, \"no\"]  # from\\x0aa file\nc: null\n");
}

TEST(Json, ASyntaxErrorNamesItsPlace) {
  const auto error_of = [](std::string_view text) { return ErrorOf([text] { return JsonDocument::Parse(text); }); };
  EXPECT_EQ(error_of("{\"a\":\n 1,}"), R"(line 2, column 4: syntax error at "}")");
  EXPECT_THAT(error_of(R"({"a":[1)"), HasSubstr("ends too soon"));
  EXPECT_THAT(error_of(""), HasSubstr("ends too soon"));
  EXPECT_EQ(error_of("{} x"), R"(line 1, column 4: text after the JSON at "x")");
  EXPECT_EQ(error_of(std::string(101, '[')), "nested more than 100 deep");
}

TEST(Json, MembersComeByNameAndTheLastOfANameCounts) {
  const JsonDocument document = JsonDocument::Parse(
      "\xEF\xBB\xBF"
      R"({"b":1,"a":["\u00e9\n",true,null],"b":-2})");
  EXPECT_EQ(document.root()["b"].Integer(), -2);
  EXPECT_EQ(Serialize(document.root()), R"({"a":["\u00e9\n",true,null],"b":-2})");
  EXPECT_EQ(ErrorOf([&] { return document.root()["a"].Items()[1]["x"]; }), "a[1]: expected a mapping");
}

TEST(Json, ObjectsInARowAreSplit) {
  EXPECT_THAT(SplitJsonValues("{}\n{\"a\":1}"), ElementsAre("{}\n", R"({"a":1})"));
  EXPECT_THAT(SplitJsonValues("[1] "), ElementsAre("[1] "));
  for (const char* other : {"", "1 2", "{} a: b", "a: b"}) EXPECT_TRUE(SplitJsonValues(other).empty()) << other;
}

TEST(Json, AListIsHandedOverItemByItem) {
  std::vector<std::string> items;
  const JsonDocument rest = ParseJsonList(R"({"items":[{"items":[1]},2],"kind":"List"})",
                                          [&](JsonView item, JsonView /*list*/) { items.push_back(Serialize(item)); });
  EXPECT_THAT(items, ElementsAre(R"({"items":[1]})", "2"));
  EXPECT_EQ(Serialize(rest.root()), R"({"items":[],"kind":"List"})");
}

TEST(Text, DurationsFollowGo) {
  EXPECT_EQ(ParseDuration("1m30.5s"), 90500ms);
  for (const char* bad : {"", "5", "-1s", "1d", "s"}) EXPECT_EQ(ParseDuration(bad), std::nullopt) << bad;
}

TEST(Text, TimesHonourTheirOffset) {
  EXPECT_EQ(ParseTime("1970-01-01T02:00:01.5+02:00"), std::chrono::sys_seconds(1s));
  EXPECT_EQ(ParseTime("yesterday"), std::nullopt);
}

TEST(Text, ControlCharactersNeverReachATerminal) { EXPECT_EQ(Printable("a\x1b[2J\n"), R"(a\x1b[2J\x0a)"); }

TEST(Text, AnAgeIsInItsLargestUnitOfWhichThereAreTwo) {
  EXPECT_EQ(FormatAge(std::chrono::seconds(119)), "119s");
  EXPECT_EQ(FormatAge(std::chrono::seconds(120)), "2m");
  EXPECT_EQ(FormatAge(std::chrono::hours(47)), "47h");
  EXPECT_EQ(FormatAge(std::chrono::hours(48)), "2d");
}

}  // namespace
}  // namespace nodeledger
