#include "agent/commands/observer.h"

#include <algorithm>
#include <thread>

#include "agent/commands/output.h"
#include "cgroups/cap_store.h"
#include "cgroups/cpu_max.h"
#include "collectors/capture/cluster_capture.h"
#include "collectors/capture/manifest.h"
#include "collectors/dra/kinds.h"
#include "collectors/dra/pci_zones.h"
#include "collectors/objects/object_files.h"
#include "kinds/fields.h"
#include "support/files.h"
#include "support/text.h"
#include "support/wall_clock.h"

namespace nodeledger {

Observer::Observer(Options options) : options_(std::move(options)) {
  if (options_.from.empty()) {
    cluster_ = FindCluster(options_);
  } else {
    OpenCapture();
  }
  if (cluster_) {
    client_.emplace(**cluster_, std::stop_token(), kube::RetryPolicy{.retries_overload = true});
    context_namespace_ = (*cluster_)->context_namespace();
  }
  files_.paths = options_.objects;
  if (client_ && options_.objects.empty()) {
    api_objects_.emplace(*client_, [](const KindSpec& kind, std::size_t count) { ShowProgress(kind.resource, count); });
  } else {
    if (options_.objects.empty() && !is_cluster_capture_) files_.status = cluster_.status();
    file_objects_.emplace(files_);
  }
  is_on_node_ = DecideSubject();
  if (!is_on_node_) return;
  const UsageSettings settings = UsageSettingsFor(options_, cluster_);
  host_.emplace(options_.kubelet, settings.kubelet);
  usage_.emplace(host_->cgroups(), settings);
}

bool Observer::DecideSubject() {
  NodeSelection& nodes = options_.nodes;
  const bool needs_host = options_.is_local || options_.command == Options::Command::kDump;
  if (is_cluster_capture_ && needs_host)
    throw std::runtime_error(options_.from + " is a capture of a cluster, and has no node's own files");
  if (capture_ && !is_cluster_capture_) {
    if (nodes.selector.empty() && std::ranges::count(nodes.names, options_.node_name) == std::ssize(nodes.names))
      return true;
    throw std::runtime_error(options_.from + " is a capture of the node " + options_.node_name + " alone");
  }
  if (needs_host) return true;
  if (nodes.IsGiven() || options_.ReadsHistory()) return false;
  const bool has_kubelet = IsFolder(FolderOf(options_.kubelet.socket)) || IsFolder(options_.kubelet.state_dir);
  if (!is_cluster_capture_ &&
      (options_.is_host_named ||
       (has_kubelet && (!options_.connection.PicksCluster() || options_.command == Options::Command::kTrace))))
    return true;
  if (options_.is_node_named_by_flag) nodes.names = {options_.node_name};
  return false;
}

void Observer::RequireSubject() const {
  if (is_on_node_ || files_.status) return;
  throw std::runtime_error(files_.status.error() +
                           (options_.nodes.IsGiven() || options_.ReadsHistory()
                                ? ""
                                : "; this machine has no kubelet, so to describe it, pass --local"));
}

ObjectSource& Observer::objects() {
  if (api_objects_) return *api_objects_;
  return file_objects_.value();
}

void Observer::StartAfresh() {
  if (api_objects_) api_objects_->Retry();
}

std::string Observer::ChosenNamespace() const {
  if (!options_.ns.empty()) return options_.ns;
  return context_namespace_.empty() ? "default" : context_namespace_;
}

PodName Observer::NamedPod() const {
  std::vector<std::string_view> parts = Split(options_.argument, '/');
  const std::string first = parts.size() > 1 ? ToLower(parts.front()) : "";
  if (first == "pod" || first == "pods" || first == "po") parts.erase(parts.begin());
  if (parts.empty() || parts.size() > 2)
    throw std::runtime_error('"' + options_.argument + "\" is not NAME, pod/NAME or NAMESPACE/NAME");
  return {parts.size() == 2 ? std::string(parts.front()) : ChosenNamespace(), std::string(parts.back())};
}

std::string Observer::NamespaceToList(const KindSpec& kind) {
  std::string own = ChosenNamespace();
  if (!options_.ns.empty() || options_.all_namespaces || !objects().IsForbidden(kind, "") ||
      objects().IsForbidden(kind, own))
    return options_.ns;
  Warn("showing only the namespace " + own + ", for lack of the right to list " + std::string(kind.resource) +
       " in all");
  return own;
}

void Observer::OpenCapture() {
  const std::string folder = capture_.emplace(options_.from).folder();
  is_cluster_capture_ = StatusOf(JoinPath(folder, kClusterManifestFile)).has_value();
  if (!is_cluster_capture_) return OpenNodeCapture(folder);
  if (!options_.use_checkpoints || !options_.kubelet.topology_policy.empty()) {
    throw std::runtime_error(options_.from +
                             " is a capture of a cluster; --no-checkpoints and --topology-policy need one of a node");
  }
  Result<OpenedClusterCapture> opened = Attempt([&folder] { return OpenClusterCapture(folder); });
  if (!opened) throw std::runtime_error(options_.from + ": " + kClusterManifestFile + ": " + opened.error());
  files_ = std::move(opened->objects);
  context_namespace_ = opened->context_namespace;
}

void Observer::OpenNodeCapture(const std::string& folder) {
  if (!IsFolder(folder + "/root/sys"))
    throw std::runtime_error(options_.from + " is not a capture: it has no root/sys");
  options_.kubelet = {.root = folder + "/root",
                      .socket = folder + "/podresources",
                      .state_dir = options_.use_checkpoints ? folder + "/root/var/lib/kubelet" : "",
                      .topology_policy = options_.kubelet.topology_policy,
                      .topology_scope = options_.kubelet.topology_scope,
                      .is_config_recorded = StatusOf(JoinPath(folder, kManifestFile)).has_value(),
                      .pci_sysfs = folder + "/root/sys"};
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
      return ObjectVisitor::Outcome::kJudged;
    };
    VisitObjectFiles({options_.objects.front()}, {.on_object = on_object, .only = &kNodes});
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(options_.from + ": " + error.what());
  }
}

ClusterObjects Observer::ReadObjects(const Needs& needs) {
  const std::string node_name = needs.host ? options_.node_name : "";
  if (!files_.status) {
    const Failure& why = files_.status.failure();
    return {.node = why, .pods = why, .quotas = why, .dra = why};
  }
  if (options_.objects.empty()) {
    ClusterObjects listed =
        ListClusterObjects(objects(),
                           {node_name, needs.quotas, needs.admission_defaults, needs.quotas_of, needs.laid_over,
                            needs.host && options_.use_dra, needs.claims, needs.pods_without_quotas},
                           needs.tap);
    if (api_objects_ && !api_objects_->reachability()) listed.quotas = api_objects_->reachability().failure();
    return listed;
  }
  std::vector<std::string> paths = options_.objects;
  if (IsFolder(files_.captured_folder)) paths.insert(paths.begin(), files_.captured_folder);
  ClusterObjects read = ReadObjectFiles(paths, node_name, {needs.tap, needs.survives_bad_files, needs.laid_over});
  file_counts_ = read.files;
  for (const KindSpec* kind : KindsInFiles()) {
    const auto gap = files_.gaps.find(kind->QualifiedKind());
    if (gap == files_.gaps.end() || kind == &kPriorityClasses) continue;
    if (IsOfDra(kind)) {
      read.dra = gap->second.failure;
      read.quotas->has_all_claims = false;
    } else {
      read.quotas->completeness.Update(gap->second.failure);
    }
  }
  return read;
}

void Observer::Measure(Observation& observation, Duration window) {
  const Snapshot& snapshot = observation.snapshot;
  KernelReader kernel(options_.kernel, host_->cgroups());
  KernelReader::Request request{.wants_survey = true, .is_paced = false};
  const auto read_kernel = [&] { return kernel.Read(snapshot.topology, request, std::chrono::steady_clock::now()); };
  observation.measurements.usage = Attempt([&]() -> UsageWindow {
    if (window == Duration()) return {.later = usage_->Pass(snapshot.pods, {})};
    const ZoneLedger scan = BuildZoneLedger(std::make_shared<const Snapshot>(snapshot), {});
    KeepOffPinnedCpus(scan);
    // A scan does not show which CPUs pods have from DRA.
    const Result<dra::Inputs>& dra = observation.measurements.dra;
    const bool has_claims = dra && !dra->objects.claims.empty() && snapshot.topology;
    request.cpus = has_claims ? snapshot.topology->online : scan.holdings.cpus;
    // The sampler must know the shared pool before it starts.
    usage_->Follow(scan);
    auto earlier = usage_->Pass({}, {});
    read_kernel();
    std::this_thread::sleep_for(window);
    return {std::move(earlier), usage_->Pass(snapshot.pods, {})};
  });
  if (!capture_) observation.measurements.kernel = read_kernel();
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

Result<dra::Inputs> Observer::DraInputsOf(Result<dra::Objects> objects, bool is_of_host) const {
  if (!objects) return objects.failure();
  dra::Inputs inputs{std::move(*objects)};
  inputs.objects.may_be_partial = !api_objects_;
  if (is_of_host)
    inputs.pci_zones = ReadPciZones(options_.kubelet.pci_sysfs, inputs.objects.slices, options_.node_name);
  return inputs;
}

Observation Observer::Observe(const Needs& needs) {
  ClusterObjects read = ReadObjects(needs);
  Observation observation{{.node_name = options_.node_name,
                           .wall_time = files_.time.value_or(WallClockNow()),
                           .node = std::move(read.node),
                           .pods = std::move(read.pods),
                           .findings = std::move(read.findings)}};
  Snapshot& snapshot = observation.snapshot;
  Measurements& measurements = observation.measurements;
  snapshot.pods_are_fresh = client_ && options_.objects.empty();
  if (read.quotas) read.quotas->settings = options_.quota_settings;
  if (needs.quotas) measurements.quotas = std::move(read.quotas);
  if (!needs.claims.empty() || (needs.host && options_.use_dra))
    measurements.dra = DraInputsOf(std::move(read.dra), needs.host);
  const JsonView manifest = manifest_ ? manifest_->root() : JsonView::Absent();
  // If the capture could not list pods, replay that failure. Only then does the collector look for pod names elsewhere.
  if (const JsonView error = manifest["errors"]["pods"]) snapshot.pods = Failure{error.Text()};
  if (needs.host) {
    host_->Collect(snapshot, {});
    Measure(observation, needs.rates ? options_.sample : Duration());
    measurements.enforcement = ReadEnforcement();
  }
  try {
    const Result<KubeletConfig> overridden = snapshot.kubelet.config;
    if (manifest) ApplyManifest(manifest, observation);
    if (!options_.kubelet.topology_policy.empty()) snapshot.kubelet.config = overridden;
  } catch (const FieldError& error) {
    throw std::runtime_error(options_.from + ": " + kManifestFile + ": " + error.what());
  }
  return observation;
}

Ledger Observer::BuildLedger(Observation observation) const {
  return nodeledger::BuildLedger(std::move(observation), options_.ZoneSettingsWith(Duration()));
}

}  // namespace nodeledger
