#include "reporters/text/zones_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "accounting/values/apportion.h"
#include "support/text.h"

namespace nodeledger {
namespace {

constexpr int kBarWidth = 20;
constexpr int kCoresPerLine = 16;

Row BarRow(const std::string& name, Quantity capacity, const std::optional<Quantity>& allocatable,
           const std::optional<Quantity>& available) {
  if (!allocatable || !available)
    return {name, '[' + std::string(kBarWidth, '?') + ']', Readable(capacity, name) + " in all"};
  const Quantity taken = Remainder(*allocatable, std::max(*available, Quantity()));
  // Rounded so that a bar is empty or full only if the zone is.
  auto filled = static_cast<int>(
      taken.IsZero() ? 0 : std::max<Int128>(1, Proportion(kBarWidth, taken.nanos(), allocatable->nanos())));
  if (allocatable->IsZero()) filled = kBarWidth;
  const std::string bar = '[' + std::string(filled, '#') + std::string(kBarWidth - filled, '.') + ']';
  return {name, Cell(bar, available->IsZero() ? Colour::kRed : Colour::kGreen),
          fmt::format("{} of {} available, {} in all", Readable(*available, name), Readable(*allocatable, name),
                      Readable(capacity, name))};
}

void AddDraRows(const Ledger& ledger, std::optional<int> zone, std::vector<Row>& rows) {
  if (!ledger.devices) return;
  for (const auto& [driver, figures] : FiguresIn(ledger.devices->figures, zone)) {
    Row& row =
        rows.emplace_back(figures.capacity ? BarRow(driver, *figures.capacity, figures.allocatable, figures.available)
                                           : Row{driver, "", "a ResourceSlice cannot be read"});
    row.front().text += " (DRA)";
  }
}

struct CpuOwner {
  CpuSet cpus;
  Cell mark;
  std::string who;
};

std::vector<CpuOwner> OwnersIn(const Ledger& ledger, const Zone& zone) {
  if (!ledger.scan->managers) return {{zone.cpus, "?", "unknown"}};
  std::vector<CpuOwner> owners;
  CpuSet rest = zone.cpus;
  const auto add = [&](const CpuSet& cpus, Cell mark, std::string who) {
    if (rest.Intersects(cpus)) owners.push_back({cpus & rest, std::move(mark), std::move(who)});
    rest = rest - cpus;
  };
  if (ledger.scan->managers->cpu)
    add(zone.cpus - ledger.snapshot().kubelet.pod_resources->allocatable->cpus, {"R", Colour::kFaint}, "reserved");
  int pinned = 0;
  for (const PodEntry& pod : ledger.pods) {
    const CpuSet own = (pod.exclusive_cpus.value_or(CpuSet()) - pod.unlisted_cpus) | pod.claimed.cpus;
    if (pod.may_have_ended)
      add(pod.exclusive_cpus.value_or(CpuSet()), {"?", Colour::kYellow}, pod.Label() + ", or free if it has finished");
    add(pod.noisy_cpus, {"*", Colour::kRed}, pod.Label() + ", noisy");
    if (rest.Intersects(own))
      add(own, {std::string(1, static_cast<char>('a' + pinned++ % 26)), Colour::kCyan}, pod.Label());
    add(pod.unlisted_cpus, {"!", Colour::kYellow}, pod.Label() + ", held but unlisted");
  }
  add(ledger.scan->holdings.cpus, {"!", Colour::kYellow}, "held for no pod");
  add(zone.cpus, {".", Colour::kGreen}, "shared");
  return owners;
}

std::string DrawCores(const Ledger& ledger, const Zone& zone, const std::vector<CpuOwner>& owners,
                      const TextStyle& style) {
  std::vector<CpuSet> cores = ledger.snapshot().topology->cores;
  std::ranges::sort(cores);
  std::string text;
  int drawn = 0;
  for (const CpuSet& core : cores) {
    if (!core.Intersects(zone.cpus)) continue;
    text += drawn++ % kCoresPerLine == 0 ? std::string(text.empty() ? "" : "\n") + "  [" : " [";
    for (const int cpu : core& zone.cpus) {
      const Cell& mark =
          std::ranges::find_if(owners, [cpu](const CpuOwner& owner) { return owner.cpus.Contains(cpu); })->mark;
      text += style.Paint(mark.text, mark.colour);
    }
    text += ']';
  }
  return text.empty() ? "" : text + '\n';
}

std::string DrawZone(const Ledger& ledger, const Zone& zone, const TextStyle& style) {
  std::string title =
      fmt::format("Zone {}: {}", zone.id, zone.cpus.empty() ? "no CPUs" : "CPUs " + zone.cpus.ToString());
  if (style.is_wide) {
    for (const auto& [other, distance] : zone.distances) title += fmt::format(", {} to zone {}", distance, other);
  }
  const std::vector<CpuOwner> owners = OwnersIn(ledger, zone);
  std::vector<Row> legend;
  legend.reserve(owners.size());
  for (const CpuOwner& owner : owners) legend.push_back({owner.mark, owner.cpus.ToString(), owner.who});
  if (const CpuSet isolated = zone.cpus & ledger.snapshot().topology->isolated; !isolated.empty())
    legend.push_back({"", isolated.ToString(), "isolated by the kernel"});
  std::vector<Row> bars;
  for (const auto& [name, resource] : zone.resources) {
    if (resource.capacity.IsZero() && !style.is_wide) continue;
    Cell& figures = bars.emplace_back(BarRow(name, resource.capacity, resource.allocatable, resource.available)).back();
    if (const Result<Quantity> free = ledger.ReallyFreeIn(zone.id, name)) {
      figures.text += ", " + Readable(*free, name) + " really free";
      if (ledger.really_free.at({zone.id, name}).is_overpromised) figures.colour = Colour::kYellow;
    }
  }
  AddDraRows(ledger, zone.id, bars);
  if (const SharedPool& pool = zone.shared_pool; pool.cpus && !pool.cpus->empty()) {
    bars.push_back({"shared pool", "CPUs " + pool.cpus->ToString(),
                    pool.requested || pool.used
                        ? AmountOrDash(pool.requested, kCpu) + " requested, " + AmountOrDash(pool.used, kCpu) + " used"
                        : ""});
  }
  return style.Paint(title, Colour::kBold) + '\n' + DrawCores(ledger, zone, owners, style) +
         RenderTable(legend, style, "    ") + RenderTable(bars, style, "  ");
}

}  // namespace

std::string DrawZones(const Ledger& ledger, const TextStyle& style) {
  std::vector<std::string> zones;
  zones.reserve(ledger.zones.size());
  for (const Zone& zone : ledger.zones) zones.push_back(DrawZone(ledger, zone, style));
  std::vector<Row> apart;
  AddDraRows(ledger, std::nullopt, apart);
  if (!apart.empty())
    zones.push_back(style.Paint("In an unknown zone", Colour::kBold) + '\n' + RenderTable(apart, style, "  "));
  if (!ledger.devices && ledger.devices.IsRequested())
    zones.push_back(style.Paint("The DRA devices are unknown: " + ledger.devices.error(), Colour::kYellow) + '\n');
  return fmt::format("{}", fmt::join(zones, "\n"));
}

std::string DrawPublishedZones(const TopologyObject& topology, const TextStyle& style) {
  std::vector<std::string> zones;
  for (const TopologyObject::Zone& zone : topology.zones) {
    std::vector<Row> bars;
    for (const auto& [name, capacity, allocatable, available] : zone.resources)
      bars.push_back(BarRow(name, capacity, allocatable, available));
    std::string_view id = zone.name;
    RemovePrefix(id, "node-");
    if (!bars.empty())
      zones.push_back(style.Paint(fmt::format("Zone {}, as published", id), Colour::kBold) + '\n' +
                      RenderTable(bars, style, "  "));
  }
  return fmt::format("{}", fmt::join(zones, "\n"));
}

}  // namespace nodeledger
