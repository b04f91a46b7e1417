#include "accounting/totals/book.h"
#include "helpers/dice.h"
#include "helpers/values.h"
#include "reporters/history/archive.h"
#include "reporters/history/rows.h"
#include "support/gzip.h"

namespace nodeledger::history {
namespace {

Period Named(std::string_view text) { return Period::Parse(text).value(); }

Pages PagesOf(const Records& records, const Pages& base) {
  return WithRows(base, [&records, next = records.begin()]() mutable -> std::optional<Row> {
    if (next == records.end()) return std::nullopt;
    const auto row = next++;
    return Row{row->first, row->second};
  });
}

Records RecordsOf(const Pages& pages) {
  Records records;
  const RowSource next = RowsOf(pages);
  while (const std::optional<Row> row = next()) records[row->key] = row->record;
  return records;
}

Records RandomRecords(Dice& dice, int count) {
  Records records;
  for (int i = 0; i < count; ++i) {
    const std::string ns = "n" + std::to_string(dice.Between(0, count));
    Record& record =
        records[{ns, dice.OneIn(2) ? "" : "1a", dice.OneIn(2) ? NamespaceAccount(ns) : "Quota/" + ns + "/\"<\\\n"}];
    for (const TotalsField& field : kTotalsFields) {
      if (dice.OneIn(2)) record.totals.*field.figure = field.step * dice.Between(0, INT_MAX) * INT_MAX * 99;
    }
    if (dice.OneIn(3)) record.totals.devices["a.b/\"" + ns] = Quantity::Millis(dice.Between(1, INT_MAX));
    record.levels.Note(static_cast<Level>(dice.Between(0, kLevelCount - 1)), Quantity::Units(dice.Between(0, INT_MAX)));
  }
  return records;
}

TEST(HistoryRows, AddUpLikePlainRecordsInAnyOrder) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    const int count = seed == 0 ? 3000 : dice.Between(0, 30);
    const Records a = RandomRecords(dice, count);
    const Records b = RandomRecords(dice, count);
    Records sum = a;
    for (const auto& [key, record] : b) sum[key] += record;
    const Pages both = PagesOf(b, PagesOf(a, {}));
    ASSERT_EQ(RecordsOf(both), sum) << "seed " << seed;
    ASSERT_EQ(both.heading, PagesOf(sum, {}).heading) << "seed " << seed;
    ASSERT_EQ(both.packed.size() > 1, seed == 0);
  }
}

TEST(HistoryRows, ThatAreDamagedAreRefused) {
  for (const char* text : {"[", "{}", "[]", R"({"id":["a"],"life":[]})", R"({"id":["a"],"cpuMillis":[-1]})",
                           R"({"id":["a"],"cpuMillis":[1e99]})", R"({"id":["a"],"peakMiB":[-1]})",
                           R"({"id":["a"],"runningLeadSeconds":[-1]})", R"({"id":["b","a"]})", R"({"id":["a","a"]})"})
    EXPECT_THROW(RecordsOf({{}, {Gzip(text)}}), FieldError) << text;
  const std::string whole = Gzip("[]");
  for (const std::string& bytes :
       {std::string(), whole.substr(0, whole.size() - 1), whole + 'x', Gzip(std::string(2'000'000, ' '))})
    EXPECT_THROW(CheckPacking(bytes), FieldError);
}

class HistoryArchive : public testing::Test {
 protected:
  static Pages Used(std::string_view period, int cpu, std::vector<int> days = {}) {
    return PagesOf({{{"a", "", "Namespace/a"}, {{.cpu = Quantity::Units(cpu)}}}},
                   {{Named(period), 0, 1h, std::move(days)}});
  }

  void Put(const Pages& pages, bool is_damaged = false) {
    std::string text = ObjectJson(pages, 0);
    if (is_damaged) text.replace(text.find("H4sI") + 20, 4, "AAAA");
    const JsonDocument object = JsonDocument::Parse(text);
    Shelve(object.root(), Rows::kKept, archive.shelf);
  }

  // The CPU-seconds, then "!" for a gap, and then each damaged object.
  std::string Sum(std::string_view first, std::string_view last) {
    const Span span{Named(first).first(), Named(last).Days().end};
    const Archive::Selection selection = archive.Select(span);
    std::string text = archive.AddUp(span, selection).records[{"a", "", "Namespace/a"}].totals.cpu.ToString() +
                       (selection.has_gap ? "!" : "");
    for (const Finding& finding : selection.damage) text += ' ' + finding.subject;
    return text;
  }

  Archive archive;
};

TEST_F(HistoryArchive, TakesEachDayOnceFromWhereverItIs) {
  Put(Used("2027-01", 3, {30, 31}));
  Put(Used("2027-01-31", 2));
  Put(Used("2027-02-01", 4));
  for (const auto& [day, cpu] : {std::pair("2027-02-01", 4), {"2027-02-02", 8}})
    archive.open.days[Named(day).first()] = std::make_shared<Pages>(Used(day, cpu));
  EXPECT_EQ(Sum("2026-06", "2027-02"), "15");
  EXPECT_EQ(Sum("2027-01-31", "2027-02-01"), "6");
  EXPECT_EQ(Sum("2027-01-01", "2027-01-29"), "0");
  EXPECT_THAT(Attempt([this] { return Sum("2027-01-30", "2027-02"); }).error(),
              HasSubstr("2027-01 can be had only as a whole month"));
}

TEST_F(HistoryArchive, NamesWhatIsDamagedOrMissing) {
  Put(Used("2027-01", 3, {31}), true);
  Put(Used("2027-01-31", 2));
  Put(Used("2027-02-01", 4), true);
  Pages halved = Used("2027-02-02", 8);
  halved.packed.push_back(Gzip("[]"));
  Put(halved);
  EXPECT_EQ(Sum("2027-01", "2027-01"), "2! UsageHistory/month-2027-01-page-1");
  EXPECT_EQ(Sum("2027-01-31", "2027-01-31"), "2 UsageHistory/month-2027-01-page-1");
  EXPECT_EQ(Sum("2027-02", "2027-02"), "0! UsageHistory/day-2027-02-01-page-1 UsageHistory/day-2027-02-02-page-2");
}

TEST(HistoryNames, OfCopiesAreNotOurs) {
  EXPECT_EQ(PeriodOfName("month-2027-01-page-12"), Named("2027-01"));
  for (const char* name :
       {"", "day-2027-01-page-1", "day-2027-01-31-page-1-copy", "day-2027-01-31-page-01", "backup-2027-01-page-1"})
    EXPECT_FALSE(PeriodOfName(name)) << name;
}

}  // namespace
}  // namespace nodeledger::history
