#include "reporters/drop_in/readiness_gates.h"

#include <fmt/format.h>

#include <map>

#include "reporters/publishing/object_publisher.h"
#include "support/json_output.h"
#include "support/text.h"
#include "support/wall_clock.h"

namespace nodeledger {
namespace {

struct GateState {
  bool is_fetched = false;
  bool is_updated = false;

  bool operator==(const GateState&) const = default;
};

struct Gate {
  const char* type;
  bool is_open;
  const char* reason;
  const char* message;

  [[nodiscard]] const char* status() const { return is_open ? "True" : "False"; }
};

JsonOutput ConditionJson(const Gate& gate) {
  JsonOutput condition = JsonOutput::Object()
                             .Set("type", gate.type)
                             .Set("status", gate.status())
                             .Set("lastTransitionTime", FormatTime(WallClockNow()));
  if (!gate.is_open) condition.Set("reason", gate.reason).Set("message", gate.message);
  return condition;
}

// Uses get and update, because resource-topology-exporter's RBAC role does not allow patch.
void SetConditions(kube::Api& api, const PodName& name, GateState state) {
  const std::string path =
      fmt::format("/api/v1/namespaces/{}/pods/{}", kube::UrlEncode(name.ns), kube::UrlEncode(name.name));
  const JsonDocument pod = api.Get(path);
  std::map<std::string, Gate> pending;
  for (const Gate& gate :
       {Gate{"PodresourcesFetched", state.is_fetched, "ScanFailed", "the kubelet gives no usable answer"},
        Gate{"NodeTopologyUpdated", state.is_updated, "UpdateFailed", "the stored object does not show our figures"}}) {
    pending.emplace(gate.type, gate);
  }
  JsonOutput conditions = JsonOutput::Array();
  for (const JsonView condition : pod.root()["status"]["conditions"].Items()) {
    const auto gate = pending.find(condition["type"].Text());
    if (gate != pending.end() && condition["status"].Text() != gate->second.status()) continue;
    if (gate != pending.end()) pending.erase(gate);
    conditions.Append(JsonOutput::CopyOf(condition));
  }
  if (pending.empty()) return;
  for (const auto& [type, gate] : pending) conditions.Append(ConditionJson(gate));
  const JsonOutput patch =
      JsonOutput::Object().Set("status", JsonOutput::Object().Set("conditions", std::move(conditions)));
  api.Replace(path + "/status", JsonOutput::CopyOf(pod.root()).Merge(patch).Compact());
}

class GateReconciler final : public Reconciler {
 public:
  GateReconciler(PodName pod, const TopologySignal& topology) : pod_(std::move(pod)), topology_(topology) {}

  // Any thread may call this. Here `is_updated` only means that the scan gave something to publish.
  void NoteScan(GateState state) { scanned_.Set(state); }

  Turn Reconcile(kube::Api& api, const WatchNews& /*watch*/, PublishStatus& status) override {
    GateState state = scanned_.Get();
    state.is_updated = state.is_updated && !topology_.is_outdated;
    if (std::exchange(written_, std::nullopt) != state) {
      try {
        SetConditions(api, pod_, state);
      } catch (const kube::ApiError& error) {
        // The kubelet writes the same status, so a conflict is routine.
        if (error.status() != kube::kConflict) throw;
        return {.again = std::chrono::steady_clock::now() + kPauseAfterConflict};
      }
    }
    written_ = state;
    status.health = {};
    return {.was_attempted = true};
  }

 private:
  static constexpr std::chrono::milliseconds kPauseAfterConflict{400};

  const PodName pod_;
  const TopologySignal& topology_;
  Guarded<GateState> scanned_;
  std::optional<GateState> written_;  // empty unless the last attempt succeeded
};

class ReadinessGates final : public NodeOutput {
 public:
  explicit ReadinessGates(const OutputContext& context)
      : topology_(context.topology),
        reconciler_(*context.settings.peer.gated_pod, topology_),
        publisher_(*context.cluster, reconciler_, {.topic = "readiness conditions"}) {
    topology_.on_change.Set([this] { publisher_.Wake(); });
  }
  ReadinessGates(const ReadinessGates&) = delete;
  ReadinessGates& operator=(const ReadinessGates&) = delete;
  ~ReadinessGates() override { topology_.on_change.Set({}); }

  void OnScan(const ScanReport& scan) override {
    reconciler_.NoteScan({scan.ledger != nullptr && scan.ledger->managers, scan.publishable.ok()});
    publisher_.Wake();
  }

 private:
  TopologySignal& topology_;
  GateReconciler reconciler_;
  ObjectPublisher publisher_;
};

}  // namespace

std::unique_ptr<NodeOutput> MakeReadinessGates(const OutputContext& context) {
  const bool is_wanted = context.settings.peer.gated_pod && context.cluster != nullptr;
  return is_wanted ? std::make_unique<ReadinessGates>(context) : nullptr;
}

}  // namespace nodeledger
