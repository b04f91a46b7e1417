#include "helpers/values.h"
#include "support/yaml.h"

namespace nodeledger {
namespace {

std::string AsJson(const std::string& yaml) {
  const JsonDocument document = ParseYaml(yaml);
  return document.root().Serialize();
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
  EXPECT_EQ(document.root().Serialize(), R"({"a":["é\n",true,null],"b":-2})");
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
                                          [&](JsonView item, JsonView /*list*/) { items.push_back(item.Serialize()); });
  EXPECT_THAT(items, ElementsAre(R"({"items":[1]})", "2"));
  EXPECT_EQ(rest.root().Serialize(), R"({"items":[],"kind":"List"})");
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

}  // namespace
}  // namespace nodeledger
