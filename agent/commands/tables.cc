#include "agent/commands/commands.h"
#include "agent/commands/observer.h"
#include "agent/commands/output.h"
#include "reporters/dump.h"
#include "reporters/text/pods_view.h"
#include "reporters/text/quotas_view.h"
#include "reporters/text/zones_view.h"
#include "reporters/topology/wire.h"
#include "reporters/usage/quota_usage_wire.h"
#include "support/text.h"
#include "support/wall_clock.h"

namespace nodeledger {
namespace {

void WarnOfFailed(const Ledger& ledger, std::initializer_list<const char*> sources) {
  for (const char* source : sources) {
    if (const Status status = ledger.StatusOfSource(source); !status) Warn(std::string(source) + ": " + status.error());
  }
}

void WarnOfUnknownPhases(const Ledger& ledger) {
  for (const PodEntry& pod : ledger.pods) {
    if (!pod.may_have_ended) continue;
    Warn("cannot tell whether " + pod.Subject() + " has finished, so what it holds may be free" +
         (ledger.snapshot().pods ? "" : ": " + ledger.snapshot().pods.error()));
  }
}

std::string PublishedZones(Observer& observer) {
  const Options& options = observer.options();
  if (observer.api() == nullptr) throw std::runtime_error("--node needs a cluster; pass --kubeconfig");
  const std::optional<StoredTopology> stored = FetchTopology(*observer.api(), options.published_node);
  if (!stored) throw std::runtime_error("there is no NodeResourceTopology named \"" + options.published_node + '"');
  return IsStructured(options) ? Structured(options, "nodeResourceTopology", TopologyJson(stored->object))
                               : DrawPublishedZones(stored->object, StyleFor(options));
}

// Reads the QuotaUsages. Returns nothing if no aggregator has written any, or if they cannot be listed.
QuotaLines PublishedQuotas(kube::ApiClient& api, const std::string& ns) {
  const auto decode = [now = WallClockNow()](JsonView object) {
    return Attempt([&] { return LineOfQuotaUsage(object, now); });
  };
  const auto published =
      Attempt([&] { return kube::ListAs(api, {ns.empty() ? kQuotaUsagesPath : QuotaUsagesPathIn(ns)}, decode); });
  if (!published) return {};
  QuotaLines lines;
  std::optional<Duration> oldest;
  for (const Result<QuotaLine>& line : *published) {
    if (!line) continue;
    lines[line->id] = *line;
    oldest = std::max(oldest, line->overdue_age);
  }
  if (oldest)
    Warn("these figures are up to " + FormatAge(*oldest) +
         " old, and newer quotas may be missing; check that the aggregator is running");
  return lines;
}

QuotaLines FindQuotas(Observer& observer) {
  const Options& options = observer.options();
  QuotaLines lines;
  if (observer.api() != nullptr && options.objects.empty()) lines = PublishedQuotas(*observer.api(), options.ns);
  if (!lines.empty()) return lines;
  const Ledger ledger = observer.BuildLedger(observer.Observe({}));
  if (const Status quotas = ledger.StatusOfSource("quotas"); !quotas && ledger.quotas.entries.empty())
    throw std::runtime_error(quotas.error());
  WarnOfFailed(ledger, {"quotas"});
  for (const Finding& finding : ledger.findings) {
    if (finding.code == "invalid-object") Warn(finding.subject + " is left out: " + finding.message);
  }
  lines = LinesOf(ledger);
  KeepNamespace(lines, options.ns);
  return lines;
}

}  // namespace

ExitCode RunZones(const Options& options) {
  Observer observer(options);
  Show(options, [&] {
    if (!options.published_node.empty()) return PublishedZones(observer);
    const Ledger ledger = observer.BuildLedger(observer.Observe({.quotas = false}));
    if (!ledger.snapshot().topology) throw std::runtime_error(ledger.snapshot().topology.error());
    if (!ledger.scan->managers) Warn(ledger.scan->managers.error() + "; for another node, pass --node");
    WarnOfUnknownPhases(ledger);
    return IsStructured(options) ? Structured(options, "zones", ZonesJson(ledger))
                                 : DrawZones(ledger, StyleFor(options));
  });
  return kExitSuccess;
}

ExitCode RunPods(const Options& options) {
  Observer observer(options);
  Show(options, [&] {
    const Ledger ledger = observer.BuildLedger(observer.Observe({.quotas = !options.output.empty()}));
    WarnOfFailed(ledger, {"pods", "podresources", "cgroups"});
    WarnOfUnknownPhases(ledger);
    if (IsStructured(options)) return Structured(options, "pods", PodsJson(ledger, options.ns));
    std::string table = TabulatePods(ledger, options.ns, StyleFor(options));
    if (table.empty()) Warn("no pods found on " + ledger.snapshot().node_name);
    return table;
  });
  return kExitSuccess;
}

ExitCode RunQuotas(const Options& options) {
  Observer observer(options);
  Show(options, [&] {
    const QuotaLines lines = FindQuotas(observer);
    if (lines.empty()) Warn("no quotas found");
    return IsStructured(options) ? Structured(options, "quotas", QuotaLinesJson(lines))
                                 : DrawQuotas(lines, StyleFor(options));
  });
  return kExitSuccess;
}

}  // namespace nodeledger
