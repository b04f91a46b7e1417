#include "agent/commands/commands.h"
#include "agent/commands/output.h"
#include "cgroups/cap_store.h"
#include "cgroups/pod_cgroups.h"

namespace nodeledger {

ExitCode RunRelease(const Options& options) {
  cgroups::CapStore store(options.state_dir);
  if (!store.Exists()) {
    Print("no caps are saved in " + options.state_dir + '\n');
    return kExitSuccess;
  }
  const bool is_alone = store.TryLock();
  const std::size_t released = store.Release(cgroups::PodCgroups(options.kubelet.root).CpuMount());
  Print("released the caps of " + std::to_string(released) + " pod(s)\n");
  if (!is_alone)
    Print("an agent is still enforcing here, and will cap again; stop it, or remove the quota's annotation\n");
  return kExitSuccess;
}

}  // namespace nodeledger
