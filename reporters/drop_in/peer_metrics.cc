#include "reporters/drop_in/peer_metrics.h"

namespace nodeledger {
namespace {

const char* NameOf(Trigger trigger) { return trigger == Trigger::kEvent ? "reactive" : "periodic"; }

double Millis(Duration time) { return std::chrono::duration<double, std::milli>(time).count(); }

void AddDelay(const Labels& node, const char* operation, Trigger trigger, Duration took, Exposition& out) {
  out.AddUnprefixed("rte_operation_delay_milliseconds", "How long the last such operation took.",
                    With(With(node, "operation_name", operation), "trigger", NameOf(trigger)), Millis(took));
}

void AddRteWrites(const PublishStatus& status, const Labels& node, Exposition& out) {
  for (const auto& [trigger, writes] : status.by_trigger) {
    for (const auto& [operation, count] : {std::pair{"create", writes.creates}, {"update", writes.updates}}) {
      out.AddUnprefixed("rte_noderesourcetopology_writes_total",
                        "Writes of the NodeResourceTopology, patches included.",
                        With(With(node, "operation", operation), "trigger", NameOf(trigger)), count);
    }
    AddDelay(node, "node_resource_object_update", trigger, writes.last_took, out);
  }
  out.AddUnprefixed("rte_noderesourcetopology_patch_failures_total", "Patches that the API server did not take.",
                    With(node, "trigger", "send_patch"), status.patch_failures);
  out.AddUnprefixed("rte_noderesourcetopology_patch_size_ratio", "A patch's size over that of the stored object.", node,
                    status.patch_sizes);
}

}  // namespace

void AddNfdMetrics(const AgentFigures& agent, const char* version, Exposition& out) {
  out.AddUnprefixed("nfd_topology_updater_build_info", "When the process started; the label has the version.",
                    With({}, "version", version), Duration(agent.scanning.started.time_since_epoch()));
  out.AddUnprefixed("nfd_topology_updater_scan_errors_total", "Scans that gave nothing to publish.", {},
                    agent.scanning.failures);
}

void AddRteMetrics(const AgentFigures& agent, const std::string& node, Exposition& out) {
  const Labels labels = With({}, "node", node);
  const ScanFigures& scanning = agent.scanning;
  for (const auto& [function, count] : {std::pair{"list", scanning.failed_calls.list},
                                        {"get_allocatable_resources", scanning.failed_calls.allocatable}}) {
    out.AddUnprefixed("rte_podresource_api_call_failures_total", "Failed calls of the podresources API.",
                      With(labels, "function_name", function), count);
  }
  for (const auto& [trigger, scan] : scanning.last_by_trigger) {
    AddDelay(labels, "podresources_scan", trigger, scan.took, out);
    out.AddUnprefixed("rte_wakeup_delay_milliseconds", "The time between the last such scan and the one before it.",
                      With(labels, "trigger", NameOf(trigger)), Millis(scan.since_previous));
  }
  if (agent.publishing) AddRteWrites(*agent.publishing, labels, out);
}

}  // namespace nodeledger
