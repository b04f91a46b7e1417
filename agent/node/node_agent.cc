#include "agent/node/node_agent.h"

#include "collectors/dra/pci_zones.h"
#include "collectors/objects/object_files.h"
#include "support/unix_socket.h"

namespace nodeledger {
namespace {

using std::chrono::steady_clock;

constexpr std::chrono::seconds kAbsenceGrace(10);
constexpr std::chrono::seconds kFindingPersistence(30);  // three of the kubelet's cpuset reconcile periods
// Anyone may request /readyz, so this pause keeps such requests from flooding the kubelet's socket.
constexpr std::chrono::milliseconds kPauseBetweenSocketChecks(100);

OutputSettings OutputSettingsOf(const Options& options) {
  return {options.node_name,       options.publish,  options.shadow,           options.interval, options.usage_interval,
          options.report_interval, options.topology, options.fingerprint_file, options.peer};
}

// Comparing writes nothing, so --shadow compares even with --no-topology.
OutputFlags OutputFlagsOf(const Options& options) {
  OutputFlags flags = options.output_flags;
  if (options.shadow) flags.erase("topology");
  return flags;
}

bool TopologyNeedsCluster(const Options& options) {
  return options.objects.empty() && (options.shadow || options.publish) &&
         IsOutputOn("topology", OutputFlagsOf(options));
}

MetricsDetail DetailOf(const Options& options) {
  if (!options.pod_metrics) return MetricsDetail::kNode;
  return options.container_metrics ? MetricsDetail::kContainer : MetricsDetail::kPod;
}

}  // namespace

NodeAgent::NodeAgent(const Options& options, const FoundCluster& cluster)
    : settings_(OutputSettingsOf(options)),
      metrics_detail_(DetailOf(options)),
      kubelet_socket_(options.kubelet.socket),
      cluster_status_(cluster.status()),
      topology_needs_cluster_(TopologyNeedsCluster(options)),
      host_(options.kubelet, UsageSettingsFor(options, cluster).kubelet),
      usage_collector_(host_.cgroups(), UsageSettingsFor(options, cluster)),
      kernel_reader_(options.kernel, host_.cgroups()),
      triggers_(options.kubelet, options.notify_file),
      ledgers_(host_.cgroups(), {kFindingPersistence, SparingRulesFor(options, cluster)}),
      ledger_log_(options.usage_interval != Duration()),
      scan_loop_({options.node_name, options.interval, options.scan_gap, options.ZoneSettingsWith(kAbsenceGrace)},
                 host_, triggers_,
                 {std::bind_front(&NodeAgent::FillObjects, this), std::bind_front(&NodeAgent::OnScan, this),
                  std::bind_front(&NodeAgent::OnPoll, this)}),
      reserved_cpus_file_(options.reserved_cpus_file) {
  if (!options.objects.empty()) given_objects_ = ReadObjectFiles(options.objects, options.node_name);
  if (cluster && !given_objects_) {
    watch_.emplace(**cluster, options.node_name, [this] { triggers_.Poke(Triggers::Cause::kObjects); });
    if (settings_.MayWrite() && IsOutputOn("events", options.output_flags)) events_.emplace(**cluster);
  }
  if (cluster && settings_.MayWrite() && settings_.usage_interval != Duration() &&
      IsOutputOn("node-usage", options.output_flags))
    usage_collector_.WatchLives();
  outputs_ =
      MakeNodeOutputs(OutputFlagsOf(options), {settings_, cluster ? cluster->get() : nullptr,
                                               events_ ? &*events_ : nullptr, topology_signal_, routine_period_});
  StartDra(options, cluster);
}

void NodeAgent::StartDra(const Options& options, const FoundCluster& cluster) {
  const KubeletPaths& paths = options.kubelet;
  if (!options.use_dra) {
    ledgers_.SetDra(Failure{"--no-dra is set", Failure::Kind::kNotRequested});
  } else if (given_objects_) {
    const dra::Objects& objects = *given_objects_->dra;
    ledgers_.SetDra(dra::Inputs{objects, ReadPciZones(paths.pci_sysfs, objects.slices, options.node_name)});
  } else if (cluster) {
    const auto on_change = [this](Result<dra::Inputs> inputs) {
      ledgers_.SetDra(std::move(inputs));
      for (const auto& output : outputs_) output->OnDevices();
    };
    const std::string registry = JoinPath(FolderOf(FolderOf(paths.socket)), "plugins_registry");
    dra_watch_.emplace(**cluster, DraWatch::Settings{options.node_name, paths.pci_sysfs, registry, on_change});
  }
}

void NodeAgent::OnPoll() {
  ledger_log_.ReportRecoveries();
  if (dra_watch_) dra_watch_->PollRegistry();
}

CacheStatus NodeAgent::FillObjects(Snapshot& snapshot) {
  if (watch_) return watch_->Fill(snapshot);
  snapshot.pods = given_objects_ ? given_objects_->pods : cluster_status_.failure();
  snapshot.node = given_objects_ ? given_objects_->node : cluster_status_.failure();
  if (given_objects_) snapshot.findings = given_objects_->findings;
  return {.connection = topology_needs_cluster_ ? cluster_status_ : Status()};
}

void NodeAgent::OnScan(const ScanResult& result) {
  const ScanReport report{result.ledger.get(),
                          result.publishable,
                          result.objects.is_current,
                          result.reason,
                          steady_clock::now() - result.started,
                          result.started - std::exchange(last_scan_, result.started),
                          [this] { return ledgers_.Build(); }};
  ledgers_.SetScan(result.ledger);
  for (const auto& output : outputs_) output->OnScan(report);
  if (result.ledger) KeepOffPinnedCpus(*result.ledger);
  state_.With([&](State& state) {
    state = {result.publishable, result.objects.is_current, state.scans + 1, report.took, state.last_usage_pass_took};
  });
  if (!result.ledger) return;

  if (watch_) watch_->NoteDisagreement(result.ledger->holdings.unsettled);
  FollowUsage(*result.ledger);
  if (dra_watch_ && result.objects.is_current) dra_watch_->Follow(*result.ledger->snapshot);
  if (result.objects.is_current || !result.objects.health) api_log_.Report(result.objects.health);
  ledger_log_.ReportScanned(result.ledger, result.objects.is_current);
}

void NodeAgent::KeepOffPinnedCpus(const ZoneLedger& ledger) {
  if (!confinement_.KeepOff(ledger) || !ledger.managers) return;
  const Snapshot& snapshot = *ledger.snapshot;
  reserved_cpus_file_.Write(snapshot.topology->online - snapshot.topology->isolated -
                            snapshot.kubelet.pod_resources->allocatable->cpus);
}

// The usage loop starts after the first scan, because the scan tells the BPF sampler which CPUs it may run on.
void NodeAgent::FollowUsage(const ZoneLedger& ledger) {
  if (settings_.usage_interval == Duration()) return;
  usage_collector_.Follow(ledger);
  if (!usage_loop_)
    usage_loop_.emplace(usage_collector_, kernel_reader_, ledgers_, settings_.usage_interval,
                        [this](Duration took) { OnUsagePass(took); });
}

void NodeAgent::OnUsagePass(Duration took) {
  const bool has_current_objects = state_.With([took](State& state) {
    state.last_usage_pass_took = took;
    return state.has_current_objects;
  });
  const std::shared_ptr<const Ledger> ledger = ledgers_.Build();
  if (!ledger) return;
  for (const auto& output : outputs_) output->OnUsage(*ledger, has_current_objects);
  if (has_current_objects) ledger_log_.ReportMeasured(*ledger);
}

// A kubelet that dies leaves its socket behind and causes no inotify event. The socket is checked only when readiness
// is asked for, so the check costs nothing otherwise.
Status NodeAgent::CheckKubeletSocket() {
  const Instant now = steady_clock::now();
  if (now - last_socket_check_.load() <= kPauseBetweenSocketChecks) return {};
  if (!ListenerOf(kubelet_socket_) && !IsFolder(kubelet_socket_)) {
    triggers_.Poke(Triggers::Cause::kKubelet);
    return Failure{"the kubelet does not answer at " + kubelet_socket_};
  }
  last_socket_check_ = now;
  return {};
}

Status NodeAgent::Readiness() {
  Status status = state_.Get().publishable;
  if (status) status = CheckKubeletSocket();
  for (const auto& output : outputs_) status.Update(output->Readiness());
  return status;
}

void NodeAgent::AddMetrics(Exposition& out) {
  const State state = state_.Get();
  out.Add("scans_total", "Scans of the kubelet and the host.", {}, state.scans);
  out.Add("scan_duration_seconds", "How long the last scan took.", {}, state.last_scan_took);
  if (state.last_usage_pass_took != Duration())
    out.Add("usage_pass_duration_seconds", "How long the last pass over the cgroups took.", {},
            state.last_usage_pass_took);
  for (const auto& output : outputs_) output->AddMetrics(out);
  if (const std::shared_ptr<const Ledger> ledger = ledgers_.Build()) AddNodeMetrics(*ledger, metrics_detail_, out);
}

}  // namespace nodeledger
