#include "reporters/text/fit_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "accounting/cluster/from_summary.h"
#include "accounting/pods/pod_cost.h"
#include "reporters/text/node_groups.h"
#include "support/text.h"

namespace nodeledger {
namespace {

using Json = JsonOutput;

constexpr std::size_t kNodeRowsShown = 10;

bool HasRealCpuIds(const ClusterNode& node) { return node.source != ClusterNode::Source::kTopology; }

ZoneSet ZonesOf(const Allocation& allocation, const Topology& topology) {
  ZoneSet zones = topology.ZonesOf(allocation.cpus);
  for (const MemoryBlock& block : allocation.memory) zones |= block.zones;
  for (const NumaNode& zone : topology.nodes) {
    if (std::ranges::any_of(allocation.devices,
                            [&zone](const auto& device) { return device.second.contains(zone.id); }))
      zones.Insert(zone.id);
  }
  return zones;
}

ZoneSet ZonesOf(const Fit& fit, const ClusterNode& node) {
  ZoneSet zones;
  for (const auto& [name, allocation] : fit.placement) zones |= ZonesOf(allocation, node.summary.managers->topology);
  return zones;
}

std::string DescribePlace(const ZoneSet& zones) {
  return zones.empty() ? "nothing pinned" : "zone " + zones.ToString();
}

std::string RenderReasons(const Fit& fit, const TextStyle& style, const std::string& indent) {
  std::vector<Row> rows;
  for (const std::string& reason : fit.reasons) rows.push_back({reason.starts_with(' ') ? ' ' + reason : reason});
  return RenderTable(rows, style, indent);
}

std::string DescribeStop(const Fit& next) {
  return (next.verdict == Fit::Verdict::kUnknown ? "cannot tell: " : "") + next.summary;
}

std::string RenderTitle(const std::string& subject, const Fit& fit, const std::string& where, const TextStyle& style) {
  if (fit.Fits()) return style.Paint(subject + " fits on " + where, Colour::kGreen) + '\n';
  if (fit.refused_by == Fit::RefusedBy::kQueue)
    return style.Paint(subject + " would wait in its queue", Colour::kYellow) + '\n';
  if (fit.verdict == Fit::Verdict::kRefused)
    return style.Paint(subject + " does not fit on " + where, Colour::kRed) + '\n';
  return style.Paint("cannot tell whether " + subject + " fits on " + where, Colour::kYellow) + '\n';
}

// For a pod whose containers' lines tell it all, only a split is worth a word.
std::string RenderOutlook(const NodeFit& judged, const TextStyle& style) {
  const auto& [alignment, zones] = judged.outlook;
  if (alignment == Alignment::kSplit)
    return "  " + style.Paint("It cannot be aligned there: it would be in more zones than it needs.", Colour::kYellow) +
           '\n';
  if (!judged.uses_dra || !alignment) return "";
  return alignment == Alignment::kUnknown
             ? "  Cannot tell whether it can be aligned there.\n"
             : "  It can be aligned in zone " + zones.ToString() + ", if the scheduler picks the devices there.\n";
}

std::string DescribePlace(const NodeFit& judged) {
  const ZoneSet pinned = ZonesOf(judged.replicas.first, *judged.node);
  const auto& [alignment, zones] = judged.outlook;
  if (alignment == Alignment::kSplit) return DescribePlace(pinned) + ", split";
  if (!judged.uses_dra || !alignment) return DescribePlace(pinned);
  return alignment == Alignment::kUnknown ? DescribePlace(pinned) + ", alignment unknown"
                                          : "can be aligned in zone " + zones.ToString();
}

std::string RenderOneNode(const std::string& subject, const NodeFit& judged, const TextStyle& style) {
  const ClusterNode& node = *judged.node;
  const auto& [first, count, next] = judged.replicas;
  const std::string title = RenderTitle(subject, first, MarkedName(node), style);
  if (!first.Fits()) return title + RenderReasons(first, style, "  ");
  const Result<Topology> topology = node.summary.managers->topology;
  std::vector<Row> rows;
  for (const auto& [name, allocation] : first.placement) {
    const bool has_details = !allocation.empty() && HasRealCpuIds(node);
    std::string place =
        has_details ? DescribeAllocation(allocation, topology) : DescribePlace(ZonesOf(allocation, *topology));
    if (allocation.empty() && first.placement.front().first == kPodLevelPool) place = "the rest of the pool";
    rows.push_back({name == kPodLevelPool ? "the pod's pool" : name, place});
  }
  const char* outlook =
      next.verdict == Fit::Verdict::kRefused ? "The next does not fit:" : "Cannot tell whether the next fits:";
  return title + RenderTable(rows, style, "  ") + RenderOutlook(judged, style) +
         fmt::format("  There is room for {}. {}\n", Counted(count, "replica"), outlook) +
         RenderReasons(next, style, "    ");
}

std::string RenderTakers(std::vector<const NodeFit*> takers, const TextStyle& style) {
  if (takers.empty()) return "";
  std::ranges::stable_sort(takers, std::greater(), [](const NodeFit* each) { return each->replicas.count; });
  const std::size_t shown = style.is_wide ? takers.size() : std::min(takers.size(), kNodeRowsShown);
  std::vector<Row> rows = {{"NODE", "PLACE", "REPLICAS", "WHAT STOPS THE NEXT"}};
  for (std::size_t i = 0; i < shown; ++i) {
    const Replicas& replicas = takers[i]->replicas;
    rows.push_back({MarkedName(*takers[i]->node), DescribePlace(*takers[i]), std::to_string(replicas.count),
                    DescribeStop(replicas.next)});
  }
  if (shown < takers.size()) rows.push_back({fmt::format("and {} more, which -o wide shows", takers.size() - shown)});
  return RenderTable(rows, style, "  ");
}

std::string RenderSeveralNodes(const std::string& subject, const ClusterFit& cluster, const TextStyle& style) {
  if (cluster.fit.refused_by == Fit::RefusedBy::kApiServer)
    return RenderTitle(subject, cluster.fit, "any node", style) + RenderReasons(cluster.fit, style, "  ");
  std::vector<const NodeFit*> takers;
  NodeGroups refusing;
  NodeGroups unknown;
  std::string details;
  for (const NodeFit& judged : cluster.nodes) {
    const Fit& fit = judged.replicas.first;
    if (fit.Fits()) {
      takers.push_back(&judged);
    } else if (style.is_wide) {
      details += "  " +
                 style.Paint(MarkedName(*judged.node) +
                             (fit.verdict == Fit::Verdict::kRefused ? " refuses it" : ": cannot tell")) +
                 '\n' + RenderReasons(fit, style, "    ");
    } else {
      (fit.verdict == Fit::Verdict::kRefused ? refusing : unknown).Add(DescribeStop(fit), MarkedName(*judged.node));
    }
  }
  const std::string all = Counted(cluster.nodes.size(), "node");
  std::string where = cluster.nodes.empty() ? "any node" : "any of " + all;
  if (!takers.empty())
    where = fmt::format("{} of {}, with room for {}", takers.size(), all, Counted(cluster.replicas, "replica"));
  std::string text = RenderTitle(subject, cluster.fit, where, style);
  const Fit& whole = cluster.fit;
  // The groups of nodes below give only the summary.
  const bool says_more = std::ranges::any_of(whole.reasons, [&](const auto& each) { return each != whole.summary; });
  if (cluster.nodes.empty() || whole.refused_by == Fit::RefusedBy::kQuota || whole.reasons.size() > 1 || says_more)
    text += RenderReasons(whole, style, "  ");
  text += RenderTakers(std::move(takers), style);
  if (cluster.quota_limit)
    text += "  " +
            style.Paint("The nodes have room for more, but " + cluster.quota_limit->reasons.front(), Colour::kYellow) +
            '\n';
  return text + refusing.Render(style, Colour::kRed) + unknown.Render(style, Colour::kYellow) + details;
}

std::string RenderWarnings(const ClusterFit& cluster, const TextStyle& style) {
  std::vector<Row> rows;
  for (const NodeFit& judged : cluster.nodes) {
    for (const std::string& warning : judged.warnings)
      rows.push_back({Cell("Warning: on " + judged.node->name() + ' ' + warning, Colour::kYellow)});
  }
  if (const std::size_t all = rows.size(); all > kNodeRowsShown && !style.is_wide) {
    rows.resize(kNodeRowsShown);
    rows.push_back({fmt::format("and {} more warnings, which -o wide shows", all - kNodeRowsShown)});
  }
  return RenderTable(rows, style, "  ");
}

Json RefuserJson(const Fit& fit) {
  constexpr std::array<const char*, 9> kRefusers = {"",       "scheduling", "nodePressure", "managers", "nodeTotal",
                                                    "claims", "quota",      "queue",        "apiServer"};
  if (fit.verdict != Fit::Verdict::kRefused) return {};
  return Json::TextOrNull(kRefusers.at(static_cast<std::size_t>(fit.refused_by)));
}

Json AddVerdict(Json json, const Fit& fit) {
  constexpr std::array<const char*, 3> kVerdicts = {"fits", "refused", "unknown"};
  return std::move(json)
      .Set("verdict", kVerdicts.at(static_cast<std::size_t>(fit.verdict)))
      .Set("refusedBy", RefuserJson(fit))
      .Set("reasons", ArrayOf(fit.reasons, [](const std::string& reason) { return Json(Trim(reason)); }));
}

// `node` is null unless the pod fits.
Json AddOutcome(Json json, const Fit& fit, const ClusterNode* node, std::size_t replicas) {
  const auto container_json = [node](const auto& placed) {
    const Allocation& allocation = placed.second;
    return Json::Object()
        .Set("name", placed.first)
        .Set("zones", ZonesOf(allocation, node->summary.managers->topology))
        .Set("cpus", HasRealCpuIds(*node) ? Json(allocation.cpus) : Json())
        .Set("memoryZones", allocation.memory.empty() ? ZoneSet() : allocation.memory.front().zones);
  };
  Json containers = Json::Array();
  for (std::size_t i = 0; fit.Fits() && i < fit.placement.size(); ++i) {
    if (fit.placement[i].first == kPodLevelPool) {
      json.Set("pool", container_json(fit.placement[i]));
    } else {
      containers.Append(container_json(fit.placement[i]));
    }
  }
  return AddVerdict(std::move(json), fit)
      .Set("containers", fit.Fits() ? std::move(containers) : Json())
      .Set("replicas", fit.verdict == Fit::Verdict::kUnknown ? Json() : Json(replicas));
}

Json OutlookJson(const NodeFit& judged) {
  const std::optional<Alignment>& alignment = judged.outlook.alignment;
  return judged.replicas.first.Fits() && alignment ? Json(ToString(*alignment)) : Json();
}

Json NodeFitJson(const NodeFit& judged) {
  const auto& [first, count, next] = judged.replicas;
  return AddOutcome(NodeHeadJson(*judged.node), first, judged.node, count)
      .Set("bestAlignment", OutlookJson(judged))
      .Set("warnings", ArrayOf(judged.warnings))
      .Set("next", first.Fits() ? AddVerdict(Json::Object(), next) : Json());
}

}  // namespace

std::string RenderFit(const std::string& subject, const ClusterFit& fit, const TextStyle& style) {
  std::string text = fit.nodes.size() == 1 ? RenderOneNode(subject, fit.nodes.front(), style)
                                           : RenderSeveralNodes(subject, fit, style);
  text += RenderWarnings(fit, style);
  for (const std::string& constraint : fit.not_judged)
    text += "  " + style.Paint("Not judged: " + constraint, Colour::kYellow) + '\n';
  return text;
}

JsonOutput FitJson(const std::string& subject, const ClusterFit& fit) {
  const auto best = std::ranges::find(fit.nodes, fit.best, &NodeFit::node);
  return AddOutcome(Json::Object().Set("subject", subject), fit.fit, fit.best, fit.replicas)
      .Set("node", fit.best == nullptr ? Json() : Json(fit.best->name()))
      .Set("bestAlignment", best == fit.nodes.end() ? Json() : OutlookJson(*best))
      .Set("warnings", best == fit.nodes.end() ? Json::Array() : ArrayOf(best->warnings))
      .Set("quotaLimit", fit.quota_limit ? Json(fit.quota_limit->reasons.front()) : Json())
      .Set("notJudged", ArrayOf(fit.not_judged))
      .Set("nodes", ArrayOf(fit.nodes, NodeFitJson));
}

JsonOutput ChargeJson(const Pod& pod) {
  const Resources charge = EffectiveResources(pod);
  return Json::Object().Set("requests", ObjectOf(charge.requests)).Set("limits", ObjectOf(charge.limits));
}

std::string DescribeRefusal(const Ledger& ledger, const Pod& pod) {
  const Fit fit = Judge(StateOf(Summarize(ledger)), pod, Audience::Tenant(pod.name.ns));
  std::string text = "The kubelet refused it with " + pod.refusal;
  if (fit.Fits()) return text + ", but it would fit now: whatever was in its way has gone.";
  if (fit.verdict == Fit::Verdict::kUnknown) text += ", and nodeledger cannot tell why";
  for (std::size_t i = 0; i < fit.reasons.size(); ++i) text.append(i == 0 ? ": " : ". ").append(Trim(fit.reasons[i]));
  return text + '.';
}

}  // namespace nodeledger
