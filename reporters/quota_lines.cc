#include "reporters/quota_lines.h"

#include <fmt/format.h>

#include <algorithm>

#include "accounting/signals/quota_use.h"
#include "accounting/totals/book.h"
#include "kube/metadata.h"
#include "reporters/quota_json.h"
#include "support/text.h"

namespace nodeledger {
namespace {

constexpr std::int64_t kUsualLongestRefresh = 600;  // in seconds, for a QuotaUsage that states none

QuotaLine::Figures ReadFigures(JsonView load) {
  const auto amount = [&load](const char* name) {
    const Result<Quantity> parsed = Quantity::Parse(load[name].Text());
    return parsed && *parsed < Quantity::Units(INT64_MAX) ? std::optional(*parsed) : std::nullopt;
  };
  return {amount("ceiling"), amount("requested"), amount("used"), load["boundBy"].Text()};
}

}  // namespace

QuotaLines LinesOf(const Ledger& ledger) {
  QuotaLines lines;
  const std::vector<Use> requested = ledger.quotas.Requested();
  for (std::size_t i = 0; i < ledger.quota_use.size(); ++i) {
    const QuotaEntry& entry = ledger.quotas.entries[i];
    const auto figures = [&](const char* resource, std::optional<Quantity> Use::*figure) {
      const std::optional<Ceiling> ceiling = CeilingOf(entry, resource);
      return QuotaLine::Figures{ceiling ? std::optional(ceiling->amount) : std::nullopt, requested[i].*figure,
                                ledger.quota_use[i].use.*figure, ceiling ? ceiling->source->id : ""};
    };
    lines[entry.source->id] = {entry.source->id,
                               entry.parent == nullptr ? "" : entry.parent->id,
                               figures(kCpu, &Use::cpu),
                               figures(kMemory, &Use::memory),
                               ledger.measurements->usage ? ledger.snapshot().node_name : "",
                               "",
                               QuotaResourcesJson(entry).Compact()};
  }
  return lines;
}

QuotaLine LineOfQuotaUsage(JsonView object, WallTime now) {
  const JsonView status = object.Require("status");
  const std::int64_t stale = status["nodes"]["stale"].Integer();
  const std::string measured_on = stale == 0 ? "all nodes" : fmt::format("all but {} stale", stale);
  QuotaLine line{status.Require("quota").Text(),
                 status["parent"].Text(),
                 ReadFigures(status["runtime"][kCpu]),
                 ReadFigures(status["runtime"][kMemory]),
                 status["nodes"] ? measured_on : "",
                 status["summary"]["state"].Text(),
                 JsonOutput::CopyOf(status["resources"]).Compact(),
                 status["measuredAt"] ? ParseTime(status["measuredAt"].Text()) : kube::LastWritten(object)};
  for (const JsonView condition : status["conditions"].Items()) {
    if (condition["type"].Text() == "Unsound" && condition["status"].Text() == "True")
      line.unsound = condition["message"].Text();
  }
  const std::chrono::seconds refresh(
      std::clamp<std::int64_t>(status["refreshSeconds"].Integer(kUsualLongestRefresh), 1, INT32_MAX));
  if (line.measured_at && now - *line.measured_at > 2 * refresh) line.overdue_age = now - *line.measured_at;
  return line;
}

void KeepNamespace(QuotaLines& lines, const std::string& ns) {
  std::erase_if(lines, [&ns](const auto& line) { return !ns.empty() && NamespaceOfSubject(line.first) != ns; });
}

}  // namespace nodeledger
