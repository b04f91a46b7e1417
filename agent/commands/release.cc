#include <thread>

#include "agent/commands/commands.h"
#include "agent/commands/output.h"
#include "cgroups/cap_store.h"
#include "cgroups/pod_cgroups.h"

namespace nodeledger {
namespace {

// The kubelet kills a hung agent 30 s after its pod is deleted.
constexpr std::chrono::seconds kLongestWaitForAgent(60);

constexpr const char* kStillEnforcing =
    "an agent is still enforcing here, and will cap again; stop it, or remove the quota's annotation";

void Release(const cgroups::CapStore& store, const Options& options) {
  const std::size_t released = store.Release(cgroups::PodCgroups(options.kubelet.root).CpuMount());
  Print("released the caps of " + std::to_string(released) + " pod(s)\n");
}

void ReleaseNow(cgroups::CapStore& store, const Options& options) {
  if (!store.Exists()) return Print("no caps are saved in " + options.state_dir + '\n');
  const bool is_alone = store.TryLock();
  Release(store, options);
  if (!is_alone && !options.release_outlasts_agent) Print(std::string(kStillEnforcing) + '\n');
}

void ReleaseAfterAgent(cgroups::CapStore& store, const Options& options) {
  const Instant deadline = std::chrono::steady_clock::now() + kLongestWaitForAgent;
  while (!store.TryLock()) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error(kStillEnforcing);
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
  if (store.Exists()) Release(store, options);
}

}  // namespace

ExitCode RunRelease(const Options& options) {
  try {
    cgroups::CapStore store(options.state_dir);
    ReleaseNow(store, options);
    if (options.release_outlasts_agent) ReleaseAfterAgent(store, options);
  } catch (const std::runtime_error& error) {
    if (!options.release_is_best_effort) throw;
    Warn(error.what());
  }
  return kExitSuccess;
}

}  // namespace nodeledger
