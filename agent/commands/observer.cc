#include "agent/commands/observer.h"

#include <thread>

#include "cgroups/cap_store.h"
#include "cgroups/cpu_max.h"
#include "collectors/capture/manifest.h"
#include "collectors/objects/object_files.h"
#include "collectors/objects/object_lister.h"
#include "kinds/fields.h"
#include "support/files.h"
#include "support/wall_clock.h"

namespace nodeledger {

Observer::Observer(Options options) : options_(std::move(options)) {
  if (options_.from.empty()) {
    cluster_ = FindCluster(options_);
  } else {
    OpenCapture();
  }
  if (cluster_) client_.emplace(**cluster_, std::stop_token(), kube::RetryPolicy{.retries_overload = true});
  const UsageSettings settings = UsageSettingsFor(options_, cluster_);
  host_.emplace(options_.kubelet, settings.kubelet);
  usage_.emplace(host_->cgroups(), settings);
}

void Observer::OpenCapture() {
  const std::string folder = capture_.emplace(options_.from).folder();
  if (!IsFolder(folder + "/root/sys"))
    throw std::runtime_error(options_.from + " is not a capture: it has no root/sys");
  options_.kubelet = {
      .root = folder + "/root", .socket = folder + "/podresources", .state_dir = folder + "/root/var/lib/kubelet"};
  options_.usage = {.use_bpf = false};
  options_.sample = {};
  options_.state_dir = folder + "/root/var/lib/nodeledger";
  // Files from --objects come after the capture's objects and override them, so that a user can try out a quota change.
  options_.objects.insert(options_.objects.begin(), folder + "/objects.json");
  try {
    if (const std::optional<std::string> text = TryReadFile(JoinPath(folder, kManifestFile))) {
      options_.node_name = NodeOfManifest(manifest_.emplace(JsonDocument::Parse(*text)).root());
      return;
    }
    // A recording from the test lab has no manifest, so take the node name from its only Node.
    const auto on_object = [this](const ObjectType& type, JsonView object, const std::string& /*origin*/) {
      if (type.Is(kNodes) && !options_.is_node_named) options_.node_name = ReadName(object).name;
    };
    VisitObjectFiles({options_.objects.front()}, on_object,
                     [](const std::string& /*origin*/, const std::string& /*problem*/) {});
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(options_.from + ": " + error.what());
  }
}

ClusterObjects Observer::ReadObjects(const Needs& needs) {
  const std::string node_name = needs.host ? options_.node_name : "";
  if (!options_.objects.empty()) return ReadObjectFiles(options_.objects, node_name, needs.tap);
  if (!client_) return {cluster_.failure(), cluster_.failure(), cluster_.failure()};
  return ListClusterObjects(*client_, {node_name, needs.quotas, needs.admission_defaults}, needs.tap);
}

UsageWindow Observer::MeasureUsage(const Snapshot& snapshot, Duration window) {
  if (window == Duration()) return {.later = usage_->Pass(snapshot.pods, {})};
  // The sampler must know the shared pool before it starts.
  usage_->Follow(BuildZoneLedger(std::make_shared<const Snapshot>(snapshot), {}));
  auto earlier = usage_->Pass({}, {});
  std::this_thread::sleep_for(window);
  return {std::move(earlier), usage_->Pass(snapshot.pods, {})};
}

// Reads the caps that this node's agent has saved, leaving out any that are no longer in force.
NodeEnforcement Observer::ReadEnforcement() {
  try {
    cgroups::StoredCaps stored = cgroups::CapStore(options_.state_dir).Load();
    for (const auto& [uid, cap] : stored.saved) {
      if (!cgroups::IsInForce(host_->cgroups().CpuMount(), cap)) stored.states.erase(uid);
    }
    return {.pods = std::move(stored.states)};
  } catch (const std::runtime_error& error) {
    return {.health = Failure{error.what()}};
  }
}

Observation Observer::Observe(const Needs& needs) {
  ClusterObjects objects = ReadObjects(needs);
  defaults_ = std::move(objects.defaults);
  Observation observation{{.node_name = options_.node_name,
                           .wall_time = WallClockNow(),
                           .node = std::move(objects.node),
                           .pods = std::move(objects.pods),
                           .findings = std::move(objects.findings)}};
  Snapshot& snapshot = observation.snapshot;
  Measurements& measurements = observation.measurements;
  snapshot.pods_are_fresh = client_ && options_.objects.empty();
  if (needs.quotas) measurements.quotas = std::move(objects.quotas);
  const JsonView manifest = manifest_ ? manifest_->root() : JsonView::Absent();
  // If the capture could not list pods, replay that failure. Only then does the collector look for pod names elsewhere.
  if (const JsonView error = manifest["errors"]["pods"]) snapshot.pods = Failure{error.Text()};
  if (needs.host) {
    host_->Collect(snapshot, {});
    measurements.usage = Attempt([&] { return MeasureUsage(snapshot, needs.rates ? options_.sample : Duration()); });
    measurements.enforcement = ReadEnforcement();
  }
  try {
    if (manifest) ApplyManifest(manifest, observation);
  } catch (const FieldError& error) {
    throw std::runtime_error(options_.from + ": " + kManifestFile + ": " + error.what());
  }
  return observation;
}

Ledger Observer::BuildLedger(Observation observation) const {
  return nodeledger::BuildLedger(std::move(observation), options_.ZoneSettingsWith(Duration()));
}

}  // namespace nodeledger
