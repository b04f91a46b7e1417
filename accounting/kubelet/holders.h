#pragma once

#include <string>
#include <vector>

#include "accounting/snapshot.h"

namespace nodeledger {

// One pod, as far as the pod cache, podresources and the checkpoints each know it. It points into the snapshot.
struct Holder {
  std::string_view uid;  // the kubelet's; empty if only podresources knows the pod
  const PodName* name = nullptr;
  const Pod* pod = nullptr;
  bool is_listed = false;
  PodAllocation listed;
  PodAllocation checkpointed;

  [[nodiscard]] bool IsStatic() const { return pod != nullptr && uid != pod->uid; }
  [[nodiscard]] std::string Subject() const { return name != nullptr ? name->Subject() : "Pod/" + std::string(uid); }
};

// Joins the three sources. They are not synchronised, and checkpoints know only UIDs where podresources knows only
// names, so a listed pod that the cache cannot name is recognised by the ids that it holds.
std::vector<Holder> IdentifyHolders(const Snapshot& snapshot);

// Every CPU of a pod.
CpuSet CpusOf(const PodAllocation& allocation);

// The CPUs of one of a pod's containers.
CpuSet HeldCpus(const PodAllocation& held, const std::string& container);
// Every memory block of a pod, none counted twice.
std::vector<MemoryBlock> MemoryOf(const PodAllocation& allocation);

// Every device of a pod.
Devices DevicesOf(const PodAllocation& allocation);

}  // namespace nodeledger
