#include "agent/commands/published.h"

#include "accounting/cluster/from_summary.h"
#include "accounting/signals/node_tracker.h"
#include "agent/commands/output.h"
#include "collectors/objects/core_kinds.h"
#include "collectors/objects/node_usage_decoder.h"
#include "collectors/objects/published_kinds.h"
#include "kinds/fields.h"
#include "support/text.h"

namespace nodeledger {

QuotaLines PublishedQuotas(Observer& observer, const std::string& ns) {
  if (!observer.has_published_objects()) return {};
  ObjectSource& source = observer.objects();
  const auto decode = [&source](JsonView object) { return LineOfQuotaUsage(object, source.Now()); };
  auto published = ListByName(source, {&kQuotaUsages, ns}, decode);
  if (!published) return {};
  if (ns.empty()) {
    auto of_cluster = ListByName(source, {&kClusterQuotaUsages}, decode);
    if (of_cluster) published->merge(*of_cluster);
    if (!of_cluster) Warn("the quotas without a namespace are left out: " + of_cluster.error());
  }
  QuotaLines lines;
  std::optional<Duration> oldest;
  for (const auto& [name, line] : *published) {
    if (!line) {
      Warn("a quota is left out, because its usage object " + name.name + " is unreadable: " + line.error());
    } else {
      lines[line->id] = *line;
      oldest = std::max(oldest, line->overdue_age);
    }
  }
  if (oldest)
    Warn("these figures are up to " + FormatAge(*oldest) +
         " old, and newer quotas may be missing; check that the aggregator is running");
  return lines;
}

std::optional<NodeUsage> ReadNodeUsage(JsonView object) {
  Result<NodeUsage> usage = Attempt([object] { return DecodeNodeUsage(object); });
  if (usage) return std::move(*usage);
  Warn("the use of some pods is unknown, because a NodeUsage is unreadable: " + usage.error());
  return std::nullopt;
}

PublishedUse::PublishedUse(ObjectSource& source, const std::vector<std::string>& nodes, const std::string& ns) {
  const auto add = [this](JsonView object) {
    std::optional<NodeUsage> usage = ReadNodeUsage(object);
    if (usage && usage->report) by_node_[usage->node] = {.written = usage->written, .report = std::move(usage->report)};
  };
  Status status;
  for (const ObjectQuery& query : QueriesFor(nodes, {.kind = &kNodeUsages, .field = ObjectQuery::kName})) {
    if (status) status = source.List(query, {[] {}, add});
  }
  const auto add_quota = [&](JsonView object) {
    if (const Status read = Attempt([&] { ReadQuotaUsage(object, source.Now()); }); !read)
      Warn("the use of some pods is unknown, because a QuotaUsage is unreadable: " + read.error());
  };
  if (!status && !ns.empty()) status = source.List({&kQuotaUsages, ns}, {[] {}, add_quota});
  if (!status) Warn("the use of pods is unknown: " + status.error());
  now_ = source.Now();
}

void PublishedUse::ReadQuotaUsage(JsonView object, WallTime now) {
  if (const std::optional<Duration> age = LineOfQuotaUsage(object, now).overdue_age)
    Warn("the use and caps of pods are " + FormatAge(*age) + " old; check that the aggregator is running");
  const std::string ns = ReadName(object).ns;
  const auto amount = [](JsonView field) { return field ? std::optional(ReadAmount(field)) : std::nullopt; };
  for (const JsonView pod : object["status"]["topConsumers"].Items())
    by_pod_[{ns, pod["pod"].Text()}].use = {amount(pod[kCpu]), amount(pod[kMemory])};
  for (const JsonView cap : object["status"]["enforcement"]["caps"].Items())
    by_pod_[{ns, cap["pod"].Text()}].enforcement = {Cap{ReadAmount(cap[kCpu]), cap["quota"].Text()},
                                                    cap["dryRun"].Boolean()};
}

void PublishedUse::AddTo(Ledger& ledger) const {
  const std::string& node = ledger.snapshot().node_name;
  const auto usage = by_node_.find(node);
  const NodeReport* report = usage == by_node_.end() ? nullptr : &*usage->second.report;
  for (PodEntry& entry : ledger.pods) {
    if (entry.pod == nullptr) continue;
    if (const auto own = by_pod_.find(entry.pod->name); own != by_pod_.end())
      std::tie(entry.measured.use, entry.enforcement) = std::tie(own->second.use, own->second.enforcement);
    const PodReading* reading = report == nullptr ? nullptr : report->Find(entry.pod->uid);
    if (reading == nullptr) continue;
    entry.measured.use = *reading->use;
    entry.overhead = *reading->overhead;
    if (reading->throttled_percent) entry.measured.throttled = *reading->throttled_percent / 100.0;
    if (reading->enforcement) entry.enforcement = *reading->enforcement;
    if (const Duration age = now_ - usage->second.written.value_or(now_); age > StaleAfter(*report))
      Warn("the use and caps of pods on " + node + " are " + FormatAge(age) +
           " old, because its agent has stopped reporting");
  }
}

Ledger TrustedLedgerOf(const ClusterNode& node, PodList pods) {
  if (node.source == ClusterNode::Source::kState && !node.doubt)
    return LedgerOf(node.name(), node.summary, std::move(pods));
  const Failure why{node.doubt ? node.doubt->Text()
                               : "its node publishes only a NodeResourceTopology, which names no pods"};
  return LedgerOf(node.name(), {.managers = why}, std::move(pods));
}

}  // namespace nodeledger
