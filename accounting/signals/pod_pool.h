#pragma once

#include <unordered_map>

#include "accounting/signals/cluster.h"

namespace nodeledger {

// Lets the cluster's pods share what they have in common, which is about half of what the aggregator keeps of each.
// Not thread-safe.
class PodPool {
 public:
  void Share(ClusterPod& pod);

 private:
  std::unordered_map<std::string, SharedText> texts_;
  std::unordered_map<std::string, PackedResources> amounts_;
  std::unordered_map<std::string, std::shared_ptr<const PodCharge::Rare>> rares_;
};

}  // namespace nodeledger
