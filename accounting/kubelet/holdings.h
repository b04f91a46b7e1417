#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "accounting/kubelet/holders.h"

namespace nodeledger {

// What earlier scans saw. In a single snapshot, a pod just admitted looks like a pod just deleted, and this history
// tells them apart.
struct HoldingHistory {
  struct Trace {
    bool was_cached = false;
    std::optional<Instant> absent_since;
  };

  std::map<std::string, Trace, std::less<>> pods;  // by UID, for the pods in the checkpoints
  std::map<PodName, Instant> only_listed_since;    // pods in podresources but not in the pod cache
  std::optional<Instant> torn_since;
};

struct Holding {
  Holder holder;
  PodAllocation held;  // empty once released

  // The CPUs that the pod holds for no running container, and that podresources omits. Empty if podresources does not
  // list the pod at all.
  [[nodiscard]] CpuSet UnlistedCpus() const;
};

// What the kubelet's managers would count as taken at the next admission.
struct Taken {
  CpuSet cpus;
  MemoryByZone memory;
  Devices devices;
};

struct Holdings : Taken {
  std::vector<Holding> pods;
  CpuSet ownerless_cpus;  // the part of `cpus` that is outside the default CPU set but belongs to no pod

  bool unsettled = false;        // an allocation or pod may go away without a change to any file or API object
  bool is_list_implied = false;  // so the next scan may skip List
  HoldingHistory history;        // for the next scan
};

// Takes blocks off `taken`. Like the kubelet, it returns memory to a block's lowest zone first. The kubelet's order of
// blocks is random, and where they overlap, some orders strand memory for good. This takes the order that strands most.
void ReturnMemory(std::vector<MemoryBlock> blocks, MemoryByZone& taken);

// Returns true for a pod that should count as holding nothing, whatever the kubelet says.
using IsReleased = std::function<bool(const Holder&)>;

// Works out what each pod holds. Anything that podresources or a checkpoint shows counts as held, until the pod ends,
// is known to be deleted, or has been absent for `absence_grace`. An absent pod is missing from the pod cache,
// podresources and the cgroup tree alike.
Holdings ReconcileHoldings(const Snapshot& snapshot, const HoldingHistory& history, Duration absence_grace,
                           const IsReleased& is_released = {});

}  // namespace nodeledger
