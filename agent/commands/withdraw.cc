#include "agent/cluster/aggregator.h"
#include "agent/commands/commands.h"
#include "agent/commands/output.h"
#include "agent/connect.h"
#include "agent/node/outputs.h"
#include "support/text.h"

namespace nodeledger {

ExitCode RunWithdraw(const Options& options) {
  const FoundCluster cluster = FindCluster(options);
  if (!cluster) throw std::runtime_error(cluster.error());
  kube::ApiClient client(**cluster, {}, {.retries_overload = true});
  ExitCode code = kExitSuccess;
  const auto on_failure = [&code](const std::string& problem) {
    Warn(problem);
    code = kExitFailure;
  };
  const Withdrawal request{.node_name = options.withdraw_all ? "" : options.node_name,
                           .keep_topologies = options.hand_over,
                           .own_namespace = (*cluster)->own_namespace(),
                           .lease_name = kLeaseName,
                           .await_release = options.await_release,
                           .on_done = [](const std::string& line) { Print(Printable(line) + '\n'); },
                           .on_failure = on_failure};
  Withdrawer withdrawer(client, request);
  if (options.withdraw_all) withdrawer.DeleteObjectsOfAggregator();
  for (const OutputSpec& output : NodeOutputSpecs()) {
    if (output.withdraw != nullptr) withdrawer.Try([&] { output.withdraw(withdrawer); });
  }
  return code;
}

}  // namespace nodeledger
