#include "agent/cpu_confinement.h"

#include <system_error>

#include "support/cpu_affinity.h"

namespace nodeledger {

CpuConfinement::CpuConfinement() {
  log_.Report(Attempt([this] {
    for (const int cpu : AllowedCpus()) initial_.Insert(cpu);
  }));
}

void CpuConfinement::KeepTo(const CpuSet& unpinned) {
  const CpuSet wanted = unpinned.Intersects(initial_) ? unpinned & initial_ : unpinned;
  if (wanted.empty()) return;
  try {
    if (wanted == wanted_ && AllowedCpus() == granted_) return;
    ConfineProcessTo({wanted.begin(), wanted.end()});
    wanted_ = wanted;
    granted_ = AllowedCpus();
    log_.Report({});
  } catch (const std::system_error& error) {
    // EINVAL means that our cpuset has none of the wanted CPUs. Our pod then has its own exclusive CPUs, which is fine.
    if (error.code() != std::errc::invalid_argument) log_.Report(Failure{error.what()});
  }
}

bool CpuConfinement::KeepOff(const ZoneLedger& scan) {
  const Snapshot& snapshot = *scan.snapshot;
  // With neither podresources nor the CPU checkpoint, every CPU would wrongly look unpinned.
  if (!snapshot.topology || (!scan.managers && !snapshot.kubelet.cpu_checkpoint)) return false;
  KeepTo(snapshot.topology->online - snapshot.topology->isolated - scan.holdings.cpus);
  return true;
}

}  // namespace nodeledger
