#include "agent/commands/findings.h"

#include "agent/commands/commands.h"
#include "agent/commands/output.h"
#include "agent/commands/published.h"
#include "collectors/objects/core_kinds.h"
#include "reporters/text/node_groups.h"
#include "support/text.h"

namespace nodeledger {
namespace {

void AddFindingsOfNode(const ClusterNode& node, ClusterFindings& findings) {
  const std::string subject = "Node/" + node.name();
  if (node.doubt || !node.summary.managers) {
    findings[{Severity::kWarning, "node-unknown", subject,
              node.doubt ? node.doubt->Text() : node.summary.managers.error()}]
        .insert(node.name());
    if (node.doubt) return;
  }
  for (const Finding& finding : node.summary.findings) findings[finding].insert(node.name());
  if (node.summary.omitted_findings != 0)
    Warn(node.name() + " has " + Counted(node.summary.omitted_findings, "more finding") +
         ", which nodeledger findings shows on that node");
}

}  // namespace

ClusterFindings GatherFindings(Observer& observer, const ClusterNodes& cluster, const Ledger& quotas,
                               const std::string& ns) {
  const Status completeness = quotas.StatusOfSource("quotas");
  const QuotaLines published = completeness ? QuotaLines() : PublishedQuotas(observer, ns);
  if (cluster.nodes.empty() && !cluster.listing && !completeness && quotas.quotas.entries.empty() && published.empty())
    throw std::runtime_error(completeness.error());
  if (!cluster.listing) Warn("the findings of nodes are unknown: " + cluster.listing.error());
  if (!completeness) Warn("the findings of some quotas are unknown: " + completeness.error());

  ClusterFindings findings;
  for (const Finding& finding : quotas.findings) findings[finding];
  for (const auto& [id, line] : published) {
    if (!line.unsound.empty() && !quotas.quotas.IndexOf(id))
      findings[{Severity::kError, "unsound-quota", id, line.unsound}];
  }
  std::size_t without_agent = 0;
  for (const ClusterNode& node : cluster.nodes) {
    AddFindingsOfNode(node, findings);
    without_agent += node.source == ClusterNode::Source::kTopology && !node.doubt ? 1 : 0;
  }
  if (without_agent != 0)
    Warn("findings are unknown for " + Counted(without_agent, "node") + " with only a NodeResourceTopology");
  if (!ns.empty())
    std::erase_if(findings, [&ns](const auto& each) { return NamespaceOfSubject(each.first.subject) != ns; });
  return findings;
}

ExitCode RunFindings(const Options& options) {
  Observer observer(options);
  Show(observer, [&] {
    const ClusterNodes cluster = ReadChosenNodes(observer, true);
    if (cluster.listing && options.nodes.IsGiven()) RequireNodes(cluster, options.nodes);
    const std::string ns = observer.NamespaceToList(kPods);
    const Ledger quotas = observer.BuildLedger(observer.Observe({.host = false, .quotas_of = PodsOfNamespace(ns)}));
    const ClusterFindings findings = GatherFindings(observer, cluster, quotas, ns);
    if (findings.empty()) Warn("no findings");
    return IsStructured(options) ? Structured(options, "findings", FindingsJson(findings))
                                 : RenderFindings(findings, StyleFor(options));
  });
  return kExitSuccess;
}

}  // namespace nodeledger
