#include "reporters/text/quotas_view.h"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "support/text.h"

namespace nodeledger {
namespace {

// Deeper levels are not indented any further.
constexpr std::size_t kLongestIndent = 60;

std::optional<std::int64_t> PercentOf(const QuotaLine::Figures& figures) {
  return Load{.ceiling = figures.ceiling, .used = figures.used}.Percent();
}

void AddFigures(Row& row, const QuotaLine::Figures& figures, const char* resource) {
  const std::optional<std::int64_t> percent = PercentOf(figures);
  const Colour high = percent > 105 ? Colour::kRed : Colour::kYellow;
  row.insert(row.end(), {AmountOrDash(figures.ceiling, resource), AmountOrDash(figures.requested, resource),
                         Cell(AmountOrDash(figures.used, resource) + (percent ? fmt::format(" ({}%)", *percent) : ""),
                              percent > 90 ? high : Colour::kPlain)});
}

JsonOutput ResourcesJsonOf(const QuotaLine& line) {
  const JsonDocument resources = JsonDocument::Parse(line.resources);
  return JsonOutput::CopyOf(resources.root());
}

Row Heading(bool is_wide) {
  Row row = {"QUOTA", "CPU-CEILING", "REQUESTED", "USED", "MEM-CEILING", "REQUESTED", "USED", "MEASURED-ON"};
  if (is_wide) row.insert(row.end(), {"STATE", "BOUND-BY", "AVAILABLE"});
  return row;
}

// Below a parent of the same kind, the kind is left out.
std::string LabelOf(const QuotaLine& line, const std::string& lead) {
  const std::size_t kind_ends = line.id.find('/') + 1;
  const bool repeats_kind = !lead.empty() && line.parent.starts_with(line.id.substr(0, kind_ends));
  return lead + line.id.substr(repeats_kind ? kind_ends : 0);
}

Row RowOf(const QuotaLine& line, const std::string& label, bool is_wide) {
  const std::string& bound_by = line.cpu.bound_by.empty() ? line.memory.bound_by : line.cpu.bound_by;
  Row row = {label};
  AddFigures(row, line.cpu, kCpu);
  AddFigures(row, line.memory, kMemory);
  const std::string nodes = line.measured_on.empty() ? "-" : line.measured_on;
  row.push_back(line.overdue_age ? Cell(nodes + ", " + FormatAge(*line.overdue_age) + " ago", Colour::kRed)
                                 : Cell(nodes));
  if (is_wide)
    row.insert(row.end(),
               {line.state.empty() ? "-" : line.state, bound_by.empty() ? "-" : bound_by, AvailableByKey(line)});
  return row;
}

}  // namespace

std::string AvailableByKey(const QuotaLine& line) {
  const JsonDocument resources = JsonDocument::Parse(line.resources);
  std::vector<std::string> parts;
  for (const auto& [key, figures] : resources.root().Members())
    parts.push_back(key + '=' + figures["available"].Text("?"));
  return fmt::format("{}", fmt::join(parts, ","));
}

std::string DrawQuotas(const QuotaLines& lines, const TextStyle& style) {
  if (lines.empty()) return "";
  std::map<std::string, std::vector<const QuotaLine*>> children;
  for (const auto& [id, line] : lines) children[lines.contains(line.parent) ? line.parent : ""].push_back(&line);

  struct Pending {
    const QuotaLine* line;
    std::string lead;    // the tree lines before this quota's name
    std::string indent;  // the prefix of each child's `lead`
  };
  std::vector<Pending> stack;
  const auto push_children = [&](const std::string& id, const std::string& indent) {
    const std::vector<const QuotaLine*> own = std::exchange(children[id], {});
    for (auto child = own.rbegin(); child != own.rend(); ++child) {
      const bool is_last = child == own.rbegin();
      const std::string deeper = indent.size() < kLongestIndent ? indent + (is_last ? "   " : "|  ") : indent;
      stack.push_back(id.empty() ? Pending{*child} : Pending{*child, indent + (is_last ? "`- " : "|- "), deeper});
    }
  };
  std::vector<Row> rows = {Heading(style.is_wide)};
  // QuotaUsages are written one by one, so their parents can form a cycle. Then a quota is drawn without its root.
  for (const auto& [id, line] : lines) stack.push_back({&line});
  std::ranges::reverse(stack);
  std::set<const QuotaLine*> drawn;
  for (push_children("", ""); !stack.empty();) {
    const Pending next = std::move(stack.back());
    stack.pop_back();
    if (!drawn.insert(next.line).second) continue;
    rows.push_back(RowOf(*next.line, LabelOf(*next.line, next.lead), style.is_wide));
    push_children(next.line->id, next.indent);
  }
  return RenderTable(rows, style);
}

JsonOutput QuotaLinesJson(const QuotaLines& lines) {
  using Json = JsonOutput;
  const auto figures_json = [](const QuotaLine::Figures& figures, const std::optional<Quantity>& used) {
    return Json::Object()
        .Set("ceiling", figures.ceiling)
        .Set("boundBy", Json::TextOrNull(figures.bound_by))
        .Set("requested", figures.requested)
        .Set("used", used)
        .Set("percent", PercentOf(figures));
  };
  return ArrayOf(lines, [&](const auto& entry) {
    const QuotaLine& line = entry.second;
    return Json::Object()
        .Set("id", line.id)
        .Set("parent", Json::TextOrNull(line.parent))
        .Set("resources", ResourcesJsonOf(line))
        .Set(kCpu, figures_json(line.cpu, Millicores(line.cpu.used)))
        .Set(kMemory, figures_json(line.memory, line.memory.used))
        .Set("measuredOn", Json::TextOrNull(line.measured_on))
        .Set("measuredAt", line.measured_at ? Json(FormatTime(*line.measured_at)) : Json())
        .Set("state", Json::TextOrNull(line.state));
  });
}

}  // namespace nodeledger
