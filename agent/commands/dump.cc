#include "reporters/dump.h"

#include "agent/commands/commands.h"
#include "agent/commands/observer.h"
#include "agent/commands/output.h"
#include "reporters/topology/wire.h"

namespace nodeledger {
namespace {

void CompareWithPublished(kube::ApiClient& client, const TopologySettings& settings, Ledger& ledger) {
  const std::string& name = ledger.snapshot().node_name;

  const Result<StoredTopology> theirs = Attempt([&] {
    std::optional<StoredTopology> stored = FetchTopology(client, name);
    if (!stored) throw std::runtime_error("there is no NodeResourceTopology to compare with");
    return *std::move(stored);
  });
  ledger.sources.push_back({"publishedTopology", theirs.status()});
  const std::optional<TopologyObject> ours = BuildTopologyObject(*ledger.scan, settings);
  if (!theirs || !ours) return;
  for (std::string& difference : CompareWithPeer(theirs->object, *ours)) {
    ledger.findings.push_back(
        {Severity::kInfo, "shadow-difference", "NodeResourceTopology/" + name, std::move(difference)});
  }
}

}  // namespace

ExitCode RunDump(const Options& options) {
  Observer observer(options);
  Ledger ledger = observer.BuildLedger(observer.Observe({}));
  if (options.shadow && observer.api() != nullptr) CompareWithPublished(*observer.api(), options.topology, ledger);
  Print(Dump(ledger, options.topology) + '\n');
  return kExitSuccess;
}

}  // namespace nodeledger
