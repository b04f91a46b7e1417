#include "reporters/report/content.h"

#include <algorithm>
#include <span>

#include "accounting/cluster/from_summary.h"
#include "accounting/cluster/stranded.h"
#include "accounting/totals/book.h"
#include "reporters/history/advice_view.h"
#include "reporters/history/statement_view.h"
#include "reporters/text/node_groups.h"
#include "support/text.h"

namespace nodeledger::report {
namespace {

using Json = JsonOutput;

// The page sorts and draws plain numbers: of CPUs, bytes or devices.
Json Number(const std::optional<Quantity>& amount) {
  return amount ? Json(static_cast<double>(amount->StepsOf(Quantity::Millis(1))) / 1000) : Json();
}

template <typename... Values>
Json Tuple(Values&&... values) {
  Json tuple = Json::Array();
  (tuple.Append(std::forward<Values>(values)), ...);
  return tuple;
}

// The zones of another exporter have made-up CPU ids.
Json ZonesJson(const ClusterNode& node) {
  Json zones = Json::Array();
  if (node.doubt || !node.summary.managers) return zones;
  const Ledger ledger = LedgerOf(node.name(), node.summary, {});
  const auto add = [&](std::optional<int> id, const std::string& cpus, Json resources) {
    for (const auto& [driver, own] :
         ledger.devices ? FiguresIn(ledger.devices->figures, id) : std::map<std::string, dra::Figures>())
      resources.Add(driver + " (DRA)", Tuple(Number(own.allocatable), Number(own.available)));
    zones.Append(Json::Object().Set("id", id).Set("cpus", cpus).Set("resources", std::move(resources)));
  };
  for (const Zone& zone : ledger.zones) {
    Json resources = Json::Object();
    for (const auto& [name, own] : zone.resources) {
      if (!own.capacity.IsZero()) resources.Add(name, Tuple(Number(own.allocatable), Number(own.available)));
    }
    add(zone.id, node.source == ClusterNode::Source::kTopology ? "" : zone.cpus.ToString(), std::move(resources));
  }
  if (ledger.devices && !FiguresIn(ledger.devices->figures, std::nullopt).empty())
    add(std::nullopt, "", Json::Object());
  return zones;
}

Json StrandedOf(const StrandedFigures& figures) {
  const auto resource_json = [](const StrandedResource& own) { return Tuple(Number(own.free), Number(own.stranded)); };
  return Json::Object()
      .Set("resources", ObjectOf(figures.resources, resource_json))
      .Set("largestPod", figures.largest_pod)
      .Set("kept", figures.kept_cpus)
      .Set("idle", figures.idle_cpus);
}

Json NodeJson(const StrandedNode& judged) {
  const ClusterNode& node = *judged.node;
  Json pods = Json::Array();
  for (const PodSummary& pod : node.summary.pods) {
    if (!node.doubt && pod.HoldsSomething() && node.source != ClusterNode::Source::kTopology)
      pods.Append(Tuple(pod.label, pod.Cpus(), pod.idle_cpus));
  }
  return NodeHeadJson(node)
      .Set("problem", Json::TextOrNull(node.doubt ? node.doubt->Text() : judged.figures.error()))
      .Set("zones", ZonesJson(node))
      .Set("stranded", judged.figures ? StrandedOf(*judged.figures) : Json())
      .Set("pods", std::move(pods));
}

Json ClusterJson(const std::vector<ClusterNode>& nodes) {
  const ShapeMix mix = ShapesRunning(nodes);
  const StrandedReport stranded = FindStranded(nodes, mix);
  const auto removal_json = [](const Removal& removal) {
    return Json::Object()
        .Set("pod", removal.pod)
        .Set("node", removal.node)
        .Set("frees", ObjectOf(removal.frees, Number));
  };
  return Json::Object()
      .Set("nodes", ArrayOf(stranded.nodes, NodeJson))
      .Set("stranded", StrandedOf(stranded.total))
      .Set("removals", ArrayOf(stranded.removals, removal_json));
}

// A quota often has the very points of its namespace. Giving them once makes a large page a third smaller.
class PointTexts {
 public:
  explicit PointTexts(const Trends& trends) : trends_(trends) {}

  // Null if it has no points.
  Json IndexOf(const std::string& id) {
    const std::string_view points = trends_.PointsOf(id);
    if (points.empty()) return {};
    const auto [known, is_new] = indexes_.try_emplace(points, texts_.size());
    if (is_new) texts_.push_back(points);
    return known->second;
  }
  [[nodiscard]] Json All() const { return ArrayOf(texts_); }

 private:
  const Trends& trends_;
  std::map<std::string_view, std::size_t> indexes_;
  std::vector<std::string_view> texts_;
};

Json QuotaJson(const QuotaLine& line, PointTexts& points) {
  const auto figures_json = [](const QuotaLine::Figures& own) {
    return Tuple(Number(own.ceiling), Number(own.requested), Number(own.used));
  };
  const JsonDocument resources = JsonDocument::Parse(line.resources);
  Json keys = Json::Array();
  for (const auto& [key, own] : resources.root().Members())
    keys.Append(Tuple(key, own["capacity"].Text("-"), own["used"].Text("?"), own["available"].Text("?")));
  return Json::Object()
      .Set("id", line.id)
      .Set("parent", Json::TextOrNull(line.parent))
      .Set("state", Json::TextOrNull(line.state))
      .Set("age", Json::TextOrNull(line.overdue_age ? FormatAge(*line.overdue_age) : ""))
      .Set(kCpu, figures_json(line.cpu))
      .Set(kMemory, figures_json(line.memory))
      .Set("keys", std::move(keys))
      .Set("points", points.IndexOf(line.id));
}

Json OneAdviceJson(const advice::Advice& each) {
  const auto workload_json = [](const advice::Workload& own) {
    return Tuple(own.subject, own.pods, Number(own.requested), Number(own.used));
  };
  return Json::Object()
      .Set("subject", each.subject)
      .Set("headline", HeadlineOf(each))
      .Set("resource", each.resource)
      .Set("saving", Number(each.saving))
      .Set("evidence", each.evidence)
      .Set("action", ActionOf(each))
      .Set("workloads", ArrayOf(each.workloads, workload_json));
}

// The other messages can name another namespace's quota or pod.
bool IsOnlyAboutItsSubject(std::string_view code) {
  constexpr std::array<std::string_view, 10> kCodes = {
      "cpuset-mismatch", "inert-key",         "invalid-exemption", "invalid-opt-in", "limit-mismatch",
      "min-exceeds-max", "overhead-exceeded", "remote-memory",     "split-pod",      "unlisted-cpus"};
  return std::ranges::count(kCodes, code) != 0;
}

}  // namespace

void KeepToNamespace(Content& content) {
  content.nodes = nullptr;
  KeepNamespace(content.quotas, content.ns);
  for (auto& [id, line] : content.quotas) {
    if (!content.quotas.contains(line.parent)) line.parent.clear();
  }
  for (const auto& [finding, nodes] : std::exchange(content.findings, {})) {
    if (NamespaceOfSubject(finding.subject) != content.ns) continue;
    const std::string message =
        IsOnlyAboutItsSubject(finding.code) ? finding.message : "an administrator can see the details";
    content.findings[{finding.severity, finding.code, finding.subject, message}].insert(nodes.begin(), nodes.end());
  }
  if (!content.advised) content.advised = Failure{"the history or the pods could not be read"};
}

JsonOutput ContentJson(const Content& content) {
  PointTexts points(content.trends);
  Json quotas = ArrayOf(content.quotas, [&points](const auto& each) { return QuotaJson(each.second, points); });
  Json of_namespaces = Json::Object();
  std::set<std::string_view> named;
  for (const history::StatementLine& line :
       content.statement ? std::span(content.statement->lines) : std::span<const history::StatementLine>()) {
    if (!line.key.ns.empty() && named.insert(line.key.ns).second)
      of_namespaces.Add(line.key.ns, points.IndexOf(line.key.id));
  }
  const Result<advice::Advised>& advised = content.advised;
  return Json::Object()
      .Set("time", FormatTime(content.time))
      .Set("namespace", Json::TextOrNull(content.ns))
      .Set("notes", ArrayOf(content.notes))
      .Set("cluster", content.nodes == nullptr ? Json() : ClusterJson(*content.nodes))
      .Set("periods", content.trends.PeriodsJson())
      .Set("points", points.All())
      .Set("quotas", std::move(quotas))
      .Set("statement", content.statement ? StatementJson(*content.statement) : Json())
      .Set("namespacePoints", std::move(of_namespaces))
      .Set("findings", FindingsJson(content.findings))
      .Set("advice", advised ? ArrayOf(advised->advice, OneAdviceJson) : Json::Array())
      .Set("adviceNotes", advised ? ArrayOf(Reservations(*advised, content.least_history))
                                  : Tuple("There is no advice: " + advised.error() + '.'));
}

}  // namespace nodeledger::report
