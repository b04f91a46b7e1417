#pragma once

#include <string>
#include <vector>

#include "accounting/snapshot.h"

namespace nodeledger {

// What the pod cache, podresources and the checkpoints know about one pod. A Holder points into the snapshot.
struct Holder {
  std::string_view uid;  // the UID that the kubelet uses; empty if only podresources knows the pod
  const PodName* name = nullptr;
  const Pod* pod = nullptr;
  bool is_listed = false;
  PodAllocation listed;
  PodAllocation checkpointed;

  [[nodiscard]] bool IsStatic() const { return pod != nullptr && uid != pod->uid; }
  [[nodiscard]] std::string Subject() const { return name != nullptr ? name->Subject() : "Pod/" + std::string(uid); }
};

// Joins the pod cache, podresources and the checkpoints, which are not synchronised. Checkpoints have only UIDs, and
// podresources has only names. If the cache cannot link the two, a pod is matched by its CPUs, memory and devices.
std::vector<Holder> IdentifyHolders(const Snapshot& snapshot);

}  // namespace nodeledger
