#include "reporters/dump.h"

#include <thread>

#include "agent/commands/commands.h"
#include "agent/commands/one_shot.h"
#include "agent/connect.h"
#include "cgroups/cap_store.h"
#include "cgroups/cpu_max.h"
#include "collectors/host_collector.h"
#include "reporters/topology/wire.h"

namespace nodeledger {
namespace {

UsageWindow MeasureUsage(const Snapshot& snapshot, UsageCollector& collector, Duration window) {
  if (window == Duration()) return {.later = collector.Pass(snapshot.pods, {})};
  // The sampler must know the shared pool before it starts.
  collector.Follow(BuildLedger(std::make_shared<Snapshot>(Snapshot{.topology = snapshot.topology,
                                                                   .pods = snapshot.pods,
                                                                   .kubelet = snapshot.kubelet,
                                                                   .pods_with_cgroups = snapshot.pods_with_cgroups}),
                               {}));
  auto earlier = collector.Pass({}, {});
  std::this_thread::sleep_for(window);
  return {std::move(earlier), collector.Pass(snapshot.pods, {})};
}

// What the agent of this node has saved, less any cap that is no longer in force.
NodeEnforcement ReadEnforcement(const Options& options, cgroups::PodCgroups& tree) {
  try {
    cgroups::StoredCaps stored = cgroups::CapStore(options.state_dir).Load();
    for (const auto& [uid, cap] : stored.saved) {
      const std::optional<CpuState> now = cgroups::ReadCpuState(tree.CpuMount(), cap.path);
      if (!now || !cap.IsInForce(*now)) stored.states.erase(uid);
    }
    return {.pods = std::move(stored.states)};
  } catch (const std::runtime_error& error) {
    return {.problem = error.what()};
  }
}

void CompareWithPublished(kube::Cluster& cluster, const TopologySettings& settings, Ledger& ledger) {
  const std::string& name = ledger.snapshot->node_name;
  kube::ApiClient client(cluster, {}, {.with_overload = true});
  const Result<StoredTopology> theirs = Attempt([&] {
    std::optional<StoredTopology> stored = FetchTopology(client, name);
    if (!stored) throw std::runtime_error("there is no NodeResourceTopology to compare with");
    return *std::move(stored);
  });
  ledger.sources.push_back({"publishedTopology", theirs.error()});
  const std::optional<TopologyObject> ours = BuildTopologyObject(ledger, settings);
  if (!theirs || !ours) return;
  for (std::string& difference : CompareWithPeer(theirs->object, *ours)) {
    ledger.findings.push_back(
        {Severity::kInfo, "shadow-difference", "NodeResourceTopology/" + name, std::move(difference)});
  }
}

}  // namespace

ExitCode RunDump(const Options& options) {
  const auto cluster = FindCluster(options);
  const UsageSettings usage_settings = UsageSettingsFor(options, cluster);
  HostCollector host(options.kubelet, usage_settings.kubelet);
  UsageCollector usage(host.cgroups(), usage_settings);

  const auto snapshot = std::make_shared<Snapshot>(SnapshotOfObjects(options, cluster, options.node_name));
  host.Collect(*snapshot, {});
  snapshot->usage = Attempt([&] { return MeasureUsage(*snapshot, usage, options.sample); });
  snapshot->enforcement = ReadEnforcement(options, host.cgroups());
  Ledger ledger = BuildLedger(snapshot, {.scheduler_view = options.scheduler_view});
  if (options.shadow && cluster) CompareWithPublished(**cluster, options.topology, ledger);
  Print(Dump(ledger, options.topology) + '\n');
  return kExitSuccess;
}

}  // namespace nodeledger
