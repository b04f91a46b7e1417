#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "accounting/kubelet/holders.h"

namespace nodeledger {

// What earlier scans saw. It tells a pod just admitted from one just deleted, which look alike in a single snapshot.
struct HoldingHistory {
  struct Trace {
    bool was_cached = false;
    std::optional<Instant> absent_since;
  };

  std::map<std::string, Trace, std::less<>> pods;  // by UID, for those in the checkpoints
  std::map<PodName, Instant> only_listed_since;    // in podresources, and not in the pod cache
  std::optional<Instant> torn_since;
};

struct Holding {
  Holder holder;
  PodAllocation held;  // empty once released

  // Those that podresources does not show, though it lists the pod.
  [[nodiscard]] CpuSet UnlistedCpus() const {
    return holder.is_listed ? CpusOf(held) - CpusOf(holder.listed) : CpuSet();
  }
};

// What the kubelet's managers would count as taken at the next admission.
struct Taken {
  CpuSet cpus;
  MemoryByZone memory;
  Devices devices;
};

struct Holdings : Taken {
  std::vector<Holding> pods;
  CpuSet ownerless_cpus;  // part of `cpus`: outside the default set, yet in no pod's entry

  bool unsettled = false;  // some holding or pod may end without any file or object changing
  HoldingHistory history;  // for the next scan
};

// True for a pod that is to count as holding nothing, whatever the kubelet says.
using IsReleased = std::function<bool(const Holder&)>;

// Whatever either kubelet source holds is held, until its pod has ended, is known to be deleted, or has been in
// neither the pod cache, podresources nor the cgroup tree for `absence_grace`.
Holdings ReconcileHoldings(const Snapshot& snapshot, const HoldingHistory& history, Duration absence_grace,
                           const IsReleased& is_released = {});

}  // namespace nodeledger
