#include "reporters/history/statement_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reporters/text/csv.h"
#include "support/text.h"

namespace nodeledger::history {
namespace {

using Line = StatementLine;
using Figure = std::optional<double>;

constexpr double kHour = 3600;
constexpr double kGibibyte = 1ULL << 30U;

// To the millionth, which is 3.6 ms of an hour.
double In(Quantity amount, double unit) { return std::round(static_cast<double>(amount.nanos()) / 1000 / unit) / 1e6; }

Figure PeakIn(const Line& line, Level level, double unit) {
  const std::optional<Quantity> peak = line.record.levels.Of(level);
  return peak ? Figure(In(*peak, unit)) : std::nullopt;
}

// Only CPU time is known of the pods that no agent saw. Without any reading, use is unknown and not zero.
template <Quantity Totals::*kFigure, bool kIsMemory = false>
Figure Hours(const Line& line) {
  const Totals& totals = line.record.totals;
  if (line.kind == Line::Kind::kUnattributed && kFigure != &Totals::cpu) return std::nullopt;
  if (totals == Totals() && !line.record.RunTime().IsZero()) return std::nullopt;
  if (kFigure == &Totals::memory && !totals.pod_time.IsZero() && line.record.MeasuredTime().IsZero())
    return std::nullopt;
  return In(totals.*kFigure, kIsMemory ? kHour * kGibibyte : kHour);
}

Figure DeviceHours(const Line& line) {
  Quantity sum;
  for (const auto& [name, amount] : line.record.totals.devices) AddUnlessOutOfRange(sum, amount);
  return Hours<&Totals::pod_time>(line) ? Figure(In(sum, kHour)) : std::nullopt;
}

struct Column {
  const char* name;
  const char* heading;
  bool is_wide;
  Figure (*figure)(const Line&);
};

constexpr std::array<Column, 10> kColumns = {{
    {"cpu_used_hours", "CPU-USED", false, Hours<&Totals::cpu>},
    {"cpu_requested_hours", "REQUESTED", false, Hours<&Totals::requested_cpu>},
    {"cpu_pinned_hours", "PINNED", false, Hours<&Totals::pinned_cpu>},
    {"memory_used_gib_hours", "MEM-USED", false, Hours<&Totals::memory, true>},
    {"memory_requested_gib_hours", "REQUESTED", false, Hours<&Totals::requested_memory, true>},
    {"device_hours", "DEVICES", false, DeviceHours},
    {"pod_hours", "PODS", true, Hours<&Totals::pod_time>},
    {"cpu_peak", "CPU-PEAK", true, [](const Line& line) { return PeakIn(line, Level::kPeakCpu, 1); }},
    {"memory_peak_gib", "MEM-PEAK", true, [](const Line& line) { return PeakIn(line, Level::kPeakMemory, kGibibyte); }},
    {"measured_percent", "MEASURED-%", false,
     [](const Line& line) { return Figure(std::floor(line.measured * 1000) / 10); }},
}};

// No namespace or quota can have a name in parentheses.
std::string NamespaceOf(const Line& line) {
  if (line.kind == Line::Kind::kTotal) return "(total)";
  return line.kind == Line::Kind::kUnattributed ? "(unattributed)" : line.key.ns;
}

// Without the ending, a spreadsheet would read 12345e67 as a number.
std::string UidOf(const Line& line) { return line.key.life.empty() ? "" : line.key.life + "-*"; }

std::string QuotaOf(const Line& line) {
  if (line.kind == Line::Kind::kNoQuota) return "(no quota)";
  return line.kind == Line::Kind::kQuota ? line.key.id : "";
}

std::vector<const Line*> WithTotal(const Statement& statement) {
  std::vector<const Line*> lines;
  lines.reserve(statement.lines.size() + 1);
  for (const Line& line : statement.lines) lines.push_back(&line);
  lines.push_back(&statement.total);
  return lines;
}

// The total has at most kMostDeviceNames of them, and `device_hours` has them all.
Figure HoursOfDevice(const Line& line, const std::string& name) {
  return DeviceHours(line) ? Figure(In(line.record.totals.devices.OrZero(name), kHour)) : std::nullopt;
}

std::string ForPeople(const Figure& figure) {
  if (!figure) return "-";
  return *figure == 0 ? "0" : fmt::format("{:.{}f}", *figure, *figure < 1 ? 3 : 1);
}

std::string ForSpreadsheets(const Figure& figure) {
  if (!figure) return "";
  std::string text = fmt::format("{:.6f}", *figure);
  text.erase(text.find_last_not_of('0') + 1);
  return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
}

std::string LastDayOf(const Span& span) { return Period::OfDay(span.end - std::chrono::days(1)).ToString(); }

JsonOutput LineJson(const Line& line, bool has_quota) {
  JsonOutput json = JsonOutput::Object().Set("namespace", JsonOutput::TextOrNull(NamespaceOf(line)));
  if (has_quota) json.Set("quota", JsonOutput::TextOrNull(QuotaOf(line)));
  for (const Column& column : kColumns) json.Add(column.name, column.figure(line));
  return std::move(json)
      .Set("devices", ObjectOf(line.record.totals.devices, [](Quantity amount) { return In(amount, kHour); }))
      .Set("namespace_uid", JsonOutput::TextOrNull(UidOf(line)));
}

std::string TitleOf(const Statement& statement) {
  const std::string state = statement.is_final ? "" : ", up to " + FormatTime(statement.until) + " and not yet final";
  return DescribeSpan(statement.span) + " (UTC)" + state + ". In hours of a CPU, a GiB or a device.\n";
}

}  // namespace

std::string DescribeSpan(const Span& span) {
  const Period month = Period::MonthOf(span.first);
  if (month.Days().Contains(span) && span.Contains(month.Days())) return month.ToString();
  const std::string first = Period::OfDay(span.first).ToString();
  return first == LastDayOf(span) ? first : first + " to " + LastDayOf(span);
}

std::string RenderStatement(const Statement& statement, const TextStyle& style) {
  const bool has_quota = statement.by == Statement::By::kQuota;
  std::map<std::string_view, std::set<std::string_view>> lives;
  for (const Line& line : statement.lines) lives[line.key.ns].insert(line.key.life);
  const auto is_shown = [&style](const Column& column) { return style.is_wide || !column.is_wide; };
  const ResourceList devices = style.is_wide ? statement.total.record.totals.devices : ResourceList();

  std::vector<nodeledger::Row> rows = {{"NAMESPACE"}};
  if (has_quota) rows[0].emplace_back("QUOTA");
  for (const Column& column : kColumns) {
    if (is_shown(column)) rows[0].emplace_back(column.heading);
  }
  for (const auto& device : devices) rows[0].emplace_back(device.name);
  for (const Line* line : WithTotal(statement)) {
    const std::string name = NamespaceOf(*line);
    const bool is_ambiguous = !line->key.life.empty() && lives[line->key.ns].size() > 1;
    nodeledger::Row row = {name.empty() ? "-" : name + (is_ambiguous ? " (uid " + line->key.life + ')' : "")};
    if (has_quota) row.emplace_back(QuotaOf(*line));
    for (const Column& column : kColumns) {
      if (is_shown(column)) row.emplace_back(ForPeople(column.figure(*line)));
    }
    for (const auto& device : devices) row.emplace_back(ForPeople(HoursOfDevice(*line, device.name)));
    rows.push_back(std::move(row));
  }
  return TitleOf(statement) + RenderTable(rows, style) +
         (has_quota ? "A pod can be in several quotas. The total counts it once.\n" : "");
}

std::string StatementCsv(const Statement& statement) {
  const bool has_quota = statement.by == Statement::By::kQuota;
  const ResourceList& devices = statement.total.record.totals.devices;
  std::vector<std::string> cells = {"namespace"};
  if (has_quota) cells.emplace_back("quota");
  for (const Column& column : kColumns) cells.emplace_back(column.name);
  cells.insert(cells.end(), {"namespace_uid", "first_day", "last_day", "as_of", "final"});
  for (const auto& device : devices) cells.push_back(device.name + "_hours");
  std::string text = CsvLine(cells);
  for (const Line* line : WithTotal(statement)) {
    cells = {NamespaceOf(*line)};
    if (has_quota) cells.push_back(QuotaOf(*line));
    for (const Column& column : kColumns) cells.push_back(ForSpreadsheets(column.figure(*line)));
    cells.insert(cells.end(), {UidOf(*line), Period::OfDay(statement.span.first).ToString(), LastDayOf(statement.span),
                               FormatTime(statement.until), statement.is_final ? "true" : "false"});
    for (const auto& device : devices) cells.push_back(ForSpreadsheets(HoursOfDevice(*line, device.name)));
    text += CsvLine(cells);
  }
  return text;
}

JsonOutput StatementJson(const Statement& statement) {
  const bool has_quota = statement.by == Statement::By::kQuota;
  return JsonOutput::Object()
      .Set("first_day", Period::OfDay(statement.span.first))
      .Set("last_day", LastDayOf(statement.span))
      .Set("as_of", FormatTime(statement.until))
      .Set("final", statement.is_final)
      .Set("by", has_quota ? "quota" : "namespace")
      .Set("rows", ArrayOf(statement.lines, [has_quota](const Line& line) { return LineJson(line, has_quota); }))
      .Set("total", LineJson(statement.total, has_quota));
}

}  // namespace nodeledger::history
