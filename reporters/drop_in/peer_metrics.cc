#include "reporters/drop_in/peer_metrics.h"

#include "support/guarded.h"
#include "support/wall_clock.h"

namespace nodeledger {
namespace {

const char* NameOf(Trigger trigger) { return trigger == Trigger::kEvent ? "reactive" : "periodic"; }

double Millis(Duration time) { return std::chrono::duration<double, std::milli>(time).count(); }

void AddDelay(const Labels& node, const char* operation, Trigger trigger, Duration took, Exposition& out) {
  out.AddUnprefixed("rte_operation_delay_milliseconds", "How long the last such operation took.",
                    With(With(node, "operation_name", operation), "trigger", NameOf(trigger)), Millis(took));
}

class PeerMetrics final : public NodeOutput {
 public:
  explicit PeerMetrics(const OutputSettings& settings) : settings_(settings) {}

  void OnScan(const ScanReport& scan) override {
    figures_.With([&scan](Figures& figures) {
      if (scan.ledger == nullptr || !scan.ledger->soundness) ++figures.failed_scans;
      if (scan.ledger != nullptr) figures.failed_calls = scan.ledger->snapshot->kubelet.failed_calls;
      figures.last_scans[scan.reason.trigger] = {scan.took, scan.since_previous};
    });
  }

  void AddMetrics(Exposition& out) const override {
    if (settings_.peer.kind == PeerMode::Kind::kNfd) AddNfdMetrics(out);
    if (settings_.peer.kind == PeerMode::Kind::kRte) AddRteMetrics(out);
  }

 private:
  struct Scan {
    Duration took{};
    Duration since_previous{};
  };

  struct Figures {
    std::uint64_t failed_scans = 0;
    FailedCalls failed_calls;
    std::map<Trigger, Scan> last_scans;
  };

  void AddNfdMetrics(Exposition& out) const {
    out.AddUnprefixed("nfd_topology_updater_build_info", "When the process started; the label has the version.",
                      With({}, "version", NODELEDGER_VERSION), started_);
    out.AddUnprefixed("nfd_topology_updater_scan_errors_total", "Scans that gave nothing to publish.", {},
                      figures_.Get().failed_scans);
  }

  void AddRteMetrics(Exposition& out) const {
    const Labels labels = With({}, "node", settings_.node_name);
    const Figures figures = figures_.Get();
    for (const auto& [function, count] : {std::pair{"list", figures.failed_calls.list},
                                          {"get_allocatable_resources", figures.failed_calls.allocatable}}) {
      out.AddUnprefixed("rte_podresource_api_call_failures_total", "Failed calls of the podresources API.",
                        With(labels, "function_name", function), count);
    }
    for (const auto& [trigger, scan] : figures.last_scans) {
      AddDelay(labels, "podresources_scan", trigger, scan.took, out);
      out.AddUnprefixed("rte_wakeup_delay_milliseconds", "The time between the last such scan and the one before it.",
                        With(labels, "trigger", NameOf(trigger)), Millis(scan.since_previous));
    }
  }

  const OutputSettings& settings_;
  const WallTime started_ = WallClockNow();
  Guarded<Figures> figures_;
};

}  // namespace

std::unique_ptr<NodeOutput> MakePeerMetrics(const OutputContext& context) {
  return context.settings.peer.kind == PeerMode::Kind::kNone ? nullptr
                                                             : std::make_unique<PeerMetrics>(context.settings);
}

void AddRteWrites(const PublishStatus& status, const std::string& node_name, Exposition& out) {
  const Labels node = With({}, "node", node_name);
  for (const auto& [trigger, writes] : status.by_trigger) {
    for (const auto& [operation, count] : {std::pair{"create", writes.creates}, {"update", writes.updates}}) {
      out.AddUnprefixed("rte_noderesourcetopology_writes_total",
                        "Writes of the NodeResourceTopology, patches included.",
                        With(With(node, "operation", operation), "trigger", NameOf(trigger)), count);
    }
    AddDelay(node, "node_resource_object_update", trigger, writes.last_took, out);
  }
  out.AddUnprefixed("rte_noderesourcetopology_patch_failures_total", "Failed patch requests.",
                    With(node, "trigger", "send_patch"), status.patch_failures);
  out.AddUnprefixed("rte_noderesourcetopology_patch_size_ratio",
                    "The size of a patch divided by the size of the stored object.", node, status.patch_sizes);
}

}  // namespace nodeledger
