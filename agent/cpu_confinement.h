#pragma once

#include <vector>

#include "accounting/zone_ledger.h"
#include "support/log.h"

namespace nodeledger {

// Keeps every thread of this process off the CPUs that are pinned to pods. Not thread-safe.
class CpuConfinement {
 public:
  // Remembers the CPU affinity that the process started with. KeepTo stays within it, unless that would leave no CPU.
  CpuConfinement();

  // Restricts the process to `unpinned`, unless that set is empty. Costs one system call if nothing has changed. A
  // failure is logged.
  void KeepTo(const CpuSet& unpinned);
  // Keeps to the CPUs that are neither exclusive nor isolated. False, and no change, if the scan cannot tell those.
  bool KeepOff(const ZoneLedger& scan);

 private:
  CpuSet initial_;
  CpuSet wanted_;
  std::vector<int> granted_;  // the affinity that the kernel gave; a cpuset change resets it
  ProblemLog log_{"keeping off pinned CPUs"};
};

}  // namespace nodeledger
