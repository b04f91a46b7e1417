#include "reporters/text/fit_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/text.h"

namespace nodeledger {
namespace {

ZoneSet ZonesOf(const Allocation& allocation, const Ledger& ledger) {
  ZoneSet zones = ledger.snapshot().topology->ZonesOf(allocation.cpus);
  for (const MemoryBlock& block : allocation.memory) zones |= block.zones;
  for (const Zone& zone : ledger.zones) {
    if (std::ranges::any_of(allocation.devices,
                            [&zone](const auto& device) { return device.second.contains(zone.id); }))
      zones.Insert(zone.id);
  }
  return zones;
}

}  // namespace

std::string DescribeAllocation(const Allocation& allocation, const Ledger& ledger) {
  std::vector<std::string> parts;
  if (!allocation.cpus.empty()) {
    parts.push_back("CPU " + allocation.cpus.ToString() +
                    (ledger.snapshot().topology
                         ? " in zone " + ledger.snapshot().topology->ZonesOf(allocation.cpus).ToString()
                         : ""));
  }
  for (const MemoryBlock& block : allocation.memory)
    parts.push_back(fmt::format("{} of {} in zone {}", Quantity::Bytes(block.bytes).ToString(), block.type,
                                block.zones.ToString()));
  std::map<std::pair<std::string, std::set<std::int64_t>>, int> devices;
  for (const auto& [device, zones] : allocation.devices) ++devices[{device.resource, zones}];
  for (const auto& [kind, count] : devices) {
    parts.push_back(fmt::format("{} {}{}{}", count, kind.first, kind.second.empty() ? "" : " in zone ",
                                fmt::join(kind.second, ",")));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string RenderFit(const std::string& subject, const Fit& fit, const Ledger& ledger, const TextStyle& style) {
  const std::string& node = ledger.snapshot().node_name;
  std::vector<Row> rows;
  if (fit.verdict == Fit::Verdict::kFits) {
    for (const auto& [name, allocation] : fit.placement)
      rows.push_back({name, allocation.empty() ? "nothing pinned" : DescribeAllocation(allocation, ledger)});
    return style.Paint(subject + " fits on " + node, Colour::kGreen) + '\n' + RenderTable(rows, style, "  ");
  }
  for (const std::string& reason : fit.reasons) rows.push_back({reason.starts_with(' ') ? ' ' + reason : reason});
  const std::string title = fit.verdict == Fit::Verdict::kRefused
                                ? style.Paint(subject + " does not fit on " + node, Colour::kRed)
                                : style.Paint("cannot tell whether " + subject + " fits on " + node, Colour::kYellow);
  return title + '\n' + RenderTable(rows, style, "  ");
}

JsonOutput FitJson(const std::string& subject, const Fit& fit, const Ledger& ledger) {
  using Json = JsonOutput;
  constexpr std::array<const char*, 3> kVerdicts = {"fits", "refused", "unknown"};
  constexpr std::array<const char*, 4> kRefusers = {"", "managers", "nodeTotal", "quota"};
  const auto container_json = [&ledger](const auto& placed) {
    const Allocation& allocation = placed.second;
    return Json::Object()
        .Set("name", placed.first)
        .Set("zones", ZonesOf(allocation, ledger))
        .Set("cpus", allocation.cpus)
        .Set("memoryZones", allocation.memory.empty() ? ZoneSet() : allocation.memory.front().zones);
  };
  return Json::Object()
      .Set("subject", subject)
      .Set("verdict", kVerdicts.at(static_cast<std::size_t>(fit.verdict)))
      .Set("refusedBy", Json::TextOrNull(kRefusers.at(static_cast<std::size_t>(fit.refused_by))))
      .Set("reasons", ArrayOf(fit.reasons, [](const std::string& reason) { return Json(Trim(reason)); }))
      .Set("containers", fit.verdict == Fit::Verdict::kFits ? ArrayOf(fit.placement, container_json) : Json());
}

std::string DescribeRefusal(const Ledger& ledger, const Pod& pod) {
  const Fit fit = FitOnNode(ledger, pod, Audience::Tenant(pod.name.ns));
  std::string text = "The kubelet refused it with " + pod.refusal;
  if (fit.verdict == Fit::Verdict::kFits) return text + ", but it would fit now: whatever was in its way has gone.";
  if (fit.verdict == Fit::Verdict::kUnknown) text += ", and nodeledger cannot tell why";
  for (std::size_t i = 0; i < fit.reasons.size(); ++i) text.append(i == 0 ? ": " : ". ").append(Trim(fit.reasons[i]));
  return text + '.';
}

}  // namespace nodeledger
