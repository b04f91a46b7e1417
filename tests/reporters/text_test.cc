#include "helpers/values.h"
#include "reporters/cures.h"
#include "reporters/text/csv.h"
#include "reporters/text/quotas_view.h"

namespace nodeledger {
namespace {

TEST(Csv, NoCellStartsAFormula) {
  EXPECT_EQ(CsvLine({"a-b", "", "1.5", "=1", "+1", "-1", "@a", " =1", "\t=1", "a;=1", "a,\"b\"\n"}),
            R"(a-b,,1.5,'=1,'+1,'-1,'@a, '=1,\x09=1,"a;'=1","a,""b""\x0a")"
            "\n");
}

TEST(Cures, EveryCodeInTheManualHasOne) {
  const std::string manual = ReadFile("docs/findings.md");
  std::size_t codes = 0;
  for (std::string_view line : Split(manual, '\n')) {
    if (!RemovePrefix(line, "| `")) continue;
    ++codes;
    const std::string_view code = TakeUntil(line, '`');
    EXPECT_FALSE(CureOf(code).empty()) << code;
  }
  EXPECT_GT(codes, 30);
}

TEST(QuotaTable, ShowsEachQuotaOnceEvenIfPublishedParentsFormACycle) {
  QuotaLines lines;
  for (const auto& [id, parent] : {std::pair("Q/a", "Q/b"), {"Q/b", "Q/a"}, {"Q/c", "Q/root"}, {"Q/root", ""}})
    lines[id] = {id, parent};
  const std::string table = DrawQuotas(lines, {});
  std::vector<std::string> names;
  for (const std::string_view row : Split(table, '\n')) names.emplace_back(row.substr(0, row.find("  ")));
  EXPECT_THAT(names, ElementsAre("QUOTA", "Q/root", "`- c", "Q/a", "`- b"));
}

}  // namespace
}  // namespace nodeledger
