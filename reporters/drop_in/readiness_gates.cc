#include "reporters/drop_in/readiness_gates.h"

#include <fmt/format.h>

#include <map>

#include "kube/backoff.h"
#include "reporters/json_output.h"
#include "support/log.h"
#include "support/text.h"
#include "support/wall_clock.h"

namespace nodeledger {
namespace {

struct Gate {
  const char* type;
  bool is_open;
  const char* reason;
  const char* message;

  [[nodiscard]] const char* status() const { return is_open ? "True" : "False"; }
};

std::string ConditionJson(const Gate& gate) {
  JsonOutput condition = JsonOutput::Object()
                             .Set("type", gate.type)
                             .Set("status", gate.status())
                             .Set("lastTransitionTime", FormatTime(WallClockNow()));
  if (!gate.is_open) condition.Set("reason", gate.reason).Set("message", gate.message);
  return condition.Compact();
}

// That exporter's role allows a get and an update, but no patch.
void SetConditions(kube::ApiClient& client, const PodName& name, ReadinessGates::State state) {
  const std::string path =
      fmt::format("/api/v1/namespaces/{}/pods/{}", kube::UrlEncode(name.ns), kube::UrlEncode(name.name));
  const JsonDocument pod = client.Get(path);
  std::map<std::string, Gate> pending;
  for (const Gate& gate :
       {Gate{"PodresourcesFetched", state.is_fetched, "ScanFailed", "the kubelet gives no usable answer"},
        Gate{"NodeTopologyUpdated", state.is_updated, "UpdateFailed", "the stored object does not show our figures"}}) {
    pending.emplace(gate.type, gate);
  }
  std::vector<std::string> conditions;
  for (const JsonView condition : pod.root()["status"]["conditions"].Items()) {
    const auto gate = pending.find(condition["type"].Text());
    if (gate != pending.end() && condition["status"].Text() != gate->second.status()) continue;
    if (gate != pending.end()) pending.erase(gate);
    conditions.push_back(condition.Serialize());
  }
  if (pending.empty()) return;
  for (const auto& [type, gate] : pending) conditions.push_back(ConditionJson(gate));
  const std::string patch = fmt::format(R"({{"status":{{"conditions":[{}]}}}})", fmt::join(conditions, ","));
  client.Replace(path + "/status", ApplyMergePatch(pod.root().Serialize(), patch));
}

}  // namespace

ReadinessGates::ReadinessGates(kube::Cluster& cluster, PodName pod, std::function<State()> state)
    : pod_(std::move(pod)),
      state_(std::move(state)),
      thread_([this, &cluster](const std::stop_token& stop) { Run(cluster, stop); }) {}

void ReadinessGates::Run(kube::Cluster& cluster, const std::stop_token& stop) {
  kube::ApiClient client(cluster, stop);
  kube::Backoff backoff;
  ProblemLog log("readiness conditions");
  State written;
  bool is_written = false;
  for (bool is_behind = false; is_behind || news_.Wait(stop);) {
    const State state = state_();
    try {
      if (!is_written || state != written) SetConditions(client, pod_, state);
      written = state;
      is_written = true;
      is_behind = false;
      log.Report("");
    } catch (const kube::ApiError& error) {
      is_written = false;
      // The kubelet writes the same status.
      if (error.status() != kube::kConflict && !stop.stop_requested()) log.Report(error.what());
      is_behind = cluster.WaitToRetry(backoff.After(error), stop);
    } catch (const FieldError& error) {
      is_behind = false;
      log.Report(std::string("our pod is unreadable: ") + error.what());
    }
  }
}

}  // namespace nodeledger
