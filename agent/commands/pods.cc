#include <algorithm>

#include "agent/commands/commands.h"
#include "agent/commands/output.h"
#include "agent/commands/published.h"
#include "collectors/objects/core_kinds.h"
#include "collectors/objects/pod_decoder.h"
#include "reporters/dump.h"
#include "reporters/text/node_groups.h"
#include "reporters/text/pods_view.h"

namespace nodeledger {
namespace {

using OnLedger = std::function<void(const Ledger&)>;

void ReadPodsOfHost(Observer& observer, const OnLedger& on_ledger) {
  const Ledger ledger = observer.BuildLedger(observer.Observe({.quotas = !observer.options().output.empty()}));
  WarnOfFailed(ledger, {"pods", "podresources", "cgroups"});
  WarnOfUnknownPhases(ledger);
  on_ledger(ledger);
}

// The pods that are on no node are under the empty name.
std::map<std::string, PodList> ListPodsByNode(ObjectSource& source, const std::vector<std::string>& nodes,
                                              const std::string& ns) {
  std::map<std::string, PodList> by_node;
  for (const ObjectQuery& query : QueriesFor(nodes, {&kPods, ns, "spec.nodeName"})) {
    const auto pods =
        ListByName(source, query, [](JsonView object) { return std::make_shared<const Pod>(DecodePod(object)); });
    if (!pods) throw std::runtime_error(pods.error());
    for (const auto& [name, pod] : *pods) {
      if (pod) by_node[(*pod)->node].push_back(*pod);
      if (!pod) Warn(name.Subject() + " is left out: " + pod.error());
    }
  }
  return by_node;
}

void AddQuotaIds(const QuotaLedger& quotas, Ledger& ledger) {
  std::vector<std::size_t> found;
  for (PodEntry& entry : ledger.pods) {
    if (!entry.effective) continue;
    quotas.QuotasOf(ChargeOf(*entry.pod), found);
    for (const std::size_t quota : found) entry.quotas.push_back(quotas.entries[quota].source->id);
  }
}

void ReadPodsOfCluster(Observer& observer, const std::string& ns, const OnLedger& on_ledger) {
  const Options& options = observer.options();
  ObjectSource& source = observer.objects();
  const ClusterNodes cluster = ReadClusterNodes(source, options.nodes);
  std::vector<std::string> names;
  if (options.nodes.IsNarrowed()) {
    RequireNodes(cluster, options.nodes);
    std::ranges::transform(cluster.nodes, std::back_inserter(names), &ClusterNode::name);
  }
  std::map<std::string, PodList> pods = ListPodsByNode(source, names, ns);
  const PublishedUse use(source, names, ns);
  const Ledger quotas = observer.BuildLedger(
      observer.Observe({.host = false, .quotas = !options.output.empty(), .quotas_of = PodsOfNamespace(ns)}));
  WarnOfFailed(quotas, {"quotas"});
  if (!cluster.listing) Warn("what the pods hold is unknown: " + cluster.listing.error());

  std::map<std::string, std::size_t> doubts;
  const auto add = [&](const ClusterNode& node, PodList own) {
    Ledger ledger = TrustedLedgerOf(node, std::move(own));
    if (!ledger.pods.empty() && !ledger.scan->managers && cluster.listing && !node.name().empty())
      ++doubts[node.doubt ? node.doubt->brief : ledger.scan->managers.error()];
    use.AddTo(ledger);
    AddQuotaIds(quotas.quotas, ledger);
    on_ledger(ledger);
  };
  for (const ClusterNode& node : cluster.nodes) {
    auto own = pods.extract(node.name());
    add(node, own ? std::move(own.mapped()) : PodList());
  }
  if (options.nodes.IsNarrowed()) pods.clear();
  for (auto& [name, own] : pods) add({.listing = {name}, .doubt = {{"there is no such Node"}}}, std::move(own));
  for (const auto& [doubt, count] : doubts)
    Warn("cannot tell what pods hold on " + Counted(count, "node") + ": " + doubt);
}

std::string ListPods(Observer& observer) {
  const Options& options = observer.options();
  const std::string ns = observer.is_on_node() ? options.ns : observer.NamespaceToList(kPods);
  PodTable table(ns, !observer.is_on_node(), StyleFor(options));
  JsonOutput pods = JsonOutput::Array();
  const OnLedger add = [&](const Ledger& ledger) {
    if (!IsStructured(options)) return table.Add(ledger);
    for (const PodEntry& pod : ledger.pods) {
      if (pod.IsIn(ns))
        pods.Append(PodJson(pod, ledger.zones).Set("node", JsonOutput::TextOrNull(ledger.snapshot().node_name)));
    }
  };
  observer.is_on_node() ? ReadPodsOfHost(observer, add) : ReadPodsOfCluster(observer, ns, add);
  if (IsStructured(options)) return Structured(options, "pods", std::move(pods));
  std::string text = std::move(table).Render();
  if (text.empty()) Warn(observer.is_on_node() ? "no pods found on " + options.node_name : "no pods found");
  return text;
}

}  // namespace

ExitCode RunPods(const Options& options) {
  Observer observer(options);
  observer.RequireSubject();
  Show(observer, [&observer] { return ListPods(observer); });
  return kExitSuccess;
}

}  // namespace nodeledger
