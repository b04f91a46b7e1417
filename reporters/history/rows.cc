#include "reporters/history/rows.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <deque>

#include "accounting/totals/book.h"
#include "support/gzip.h"
#include "support/json_output.h"

namespace nodeledger::history {
namespace {

// Of text. One more row may follow, which is at most some 30 KB.
constexpr std::size_t kPageText = 270'000;
constexpr std::size_t kLongestPageText = 1'000'000;

// A page is stored column by column, because like figures compress a tenth better side by side.
constexpr std::array<const char*, kTotalsFields.size()> kTotalsColumns = {
    "cpuMillis",       "podMillis",      "requestedCpuMillis", "memoryKiBSeconds", "requestedMemoryKiBSeconds",
    "pinnedCpuMillis", "memoryGapMillis"};
constexpr std::array<const char*, kLevelCount> kLevelColumns = {
    "watchedSeconds",   "runningLeadSeconds",       "peakMillicores", "peakMiB",           "peakRequestedMillicores",
    "peakRequestedMiB", "peakGuaranteedMillicores", "cpuFullSeconds", "memoryFullSeconds", "devicesFullSeconds"};

// What is taken off a level before it is stored. The two measures of the pods' time have most digits in common.
Int128 BaseOf(std::size_t level, const Totals& totals) {
  return level == static_cast<std::size_t>(Level::kRunning) ? totals.pod_time.nanos() / Quantity::kNanosPerUnit : 0;
}

// The numbers are written directly, because they can have more than 64 bits.
template <typename Add>
void WriteCells(const Row& row, const Add& add) {
  const Totals& totals = row.record.totals;
  add("id", JsonOutput(row.key.id).Compact());
  add("life", JsonOutput(row.key.life).Compact());
  for (std::size_t i = 0; i < kTotalsFields.size(); ++i)
    add(kTotalsColumns.at(i),
        fmt::format("{}", (totals.*kTotalsFields.at(i).figure).StepsOf(kTotalsFields.at(i).step)));
  for (std::size_t i = 0; i < kLevelCount; ++i) {
    const std::int64_t steps = row.record.levels.steps().at(i);
    add(kLevelColumns.at(i), steps == Levels::kNeverSeen ? "null" : fmt::format("{}", steps - BaseOf(i, totals)));
  }
  std::string devices;
  for (const auto& [name, amount] : totals.devices)
    devices +=
        fmt::format("{}{}:{}", devices.empty() ? "" : ",", JsonOutput(name).Compact(), amount.StepsOf(kDeviceStep));
  add("deviceMillis", '{' + devices + '}');
}

// As billionths, a quantity holds any count that was written.
Int128 ReadWhole(JsonView cell) {
  const Result<Quantity> count = Quantity::Parse(cell.Text() + 'n');
  if (!count) cell.Fail("is not a whole number of at most 38 digits");
  return count->nanos();
}

Quantity ReadCount(JsonView cell, Quantity step) {
  const Int128 count = ReadWhole(cell);
  if (count < 0) cell.Fail("is negative");
  return step * count;
}

template <typename Read>
void ReadColumn(JsonView column, std::deque<Row>& rows, const Read& read) {
  const std::vector<JsonView> cells = column.Items();
  if (column && cells.size() != rows.size()) column.Fail("has not one entry for each id");
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i]) read(cells[i], rows[i]);
  }
}

void ReadLevel(JsonView cell, std::size_t level, Record& record) {
  const Int128 stored = ReadWhole(cell);
  const Int128 base = BaseOf(level, record.totals);
  if (stored < -base || stored > INT64_MAX - base) cell.Fail("is out of range");
  Levels::Steps steps = record.levels.steps();
  steps.at(level) = static_cast<std::int64_t>(stored + base);
  record.levels = Levels(steps);
}

std::deque<Row> ReadColumns(JsonView page) {
  std::deque<Row> rows;
  for (const std::string& id : page.Require("id").Texts())
    rows.push_back({{std::string(NamespaceOfSubject(id)), "", id}});
  ReadColumn(page["life"], rows, [](JsonView cell, Row& row) { row.key.life = cell.Text(); });
  for (std::size_t i = 0; i < kTotalsFields.size(); ++i) {
    ReadColumn(page[kTotalsColumns.at(i)], rows, [&field = kTotalsFields.at(i)](JsonView cell, Row& row) {
      row.record.totals.*field.figure = ReadCount(cell, field.step);
    });
  }
  for (std::size_t i = 0; i < kLevelCount; ++i)
    ReadColumn(page[kLevelColumns.at(i)], rows, [i](JsonView cell, Row& row) { ReadLevel(cell, i, row.record); });
  ReadColumn(page["deviceMillis"], rows, [](JsonView cell, Row& row) {
    const auto devices = cell.Members();
    if (devices.size() > kMostDeviceNames) cell.Fail("has too many devices");
    for (const auto& [name, count] : devices) row.record.totals.devices[name] = ReadCount(count, kDeviceStep);
  });
  return rows;
}

std::string TextOfPage(const std::string& packed) {
  std::optional<std::string> text = Gunzip(packed, kLongestPageText);
  if (!text) throw FieldError("its rows are not whole gzip data of at most 1 MB");
  return *std::move(text);
}

std::deque<Row> ReadRows(const std::string& packed) {
  const JsonDocument page = JsonDocument::Parse(TextOfPage(packed));
  return ReadColumns(page.root());
}

class PageWriter {
 public:
  explicit PageWriter(Heading heading) : pages_{std::move(heading)} { pages_.heading.edition = 0; }

  void Add(const Row& row) {
    if (size_ >= kPageText) EndPage();
    std::size_t next = 0;
    WriteCells(row, [&](const char* name, const std::string& cell) {
      if (next == columns_.size()) columns_.push_back(fmt::format("\"{}\":", name));
      std::string& column = columns_[next++];
      column.append(column.ends_with(':') ? "[" : ",").append(cell);
      size_ += cell.size() + 1;
    });
  }

  Pages Finish() && {
    EndPage();
    return std::move(pages_);
  }

 private:
  void EndPage() {
    if (columns_.empty()) columns_ = {R"("id":[)"};
    const std::string page = fmt::format("{{{}]}}\n", fmt::join(std::exchange(columns_, {}), "],\n"));
    size_ = 0;
    pages_.heading.edition = XXH32(page.data(), page.size(), pages_.heading.edition);
    pages_.packed.push_back(Gzip(page));
  }

  Pages pages_;
  std::vector<std::string> columns_;  // as text, without their closing bracket
  std::size_t size_ = 0;
};

}  // namespace

RowSource RowsOf(const Pages& pages) {
  return [&pages, page = std::size_t(), rows = std::deque<Row>(), last = std::optional<RowKey>()]() mutable {
    const auto fail = [&](const std::string& problem) {
      throw FieldError(fmt::format("page {} of {}: {}", page, pages.heading.period.ToString(), problem));
    };
    while (rows.empty() && page < pages.packed.size()) {
      if (const Status read = Attempt([&] { rows = ReadRows(pages.packed[page++]); }); !read) fail(read.error());
    }
    std::optional<Row> row;
    if (rows.empty()) return row;
    row = std::move(rows.front());
    rows.pop_front();
    if (std::exchange(last, row->key) >= row->key) fail("its rows are out of order");
    return row;
  };
}

void CheckPacking(const std::string& packed) { TextOfPage(packed); }

Pages WithRows(const Pages& base, const RowSource& more) {
  PageWriter writer(base.heading);
  const RowSource known = RowsOf(base);
  for (std::optional<Row> old = known(), added = more(); old || added;) {
    const bool takes_old = old && (!added || old->key <= added->key);
    const bool takes_added = added && (!old || added->key <= old->key);
    if (takes_old && takes_added) old->record += added->record;
    writer.Add(takes_old ? old.value() : added.value());
    if (takes_old) old = known();
    if (takes_added) added = more();
  }
  return std::move(writer).Finish();
}

}  // namespace nodeledger::history
