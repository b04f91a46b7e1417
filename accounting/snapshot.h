#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "accounting/finding.h"
#include "accounting/kubelet/rules.h"
#include "accounting/kubelet/state.h"
#include "accounting/pods/pod.h"
#include "accounting/zones/topology.h"
#include "base/result.h"
#include "base/time.h"

namespace nodeledger {

struct Node {
  std::string name;
  std::string uid;
  ResourceList allocatable;
  std::optional<KubeletVersion> kubelet_version;

  bool operator==(const Node&) const = default;
};

// What one scan reads: everything that the zones depend on. Each source can fail independently.
struct Snapshot {
  std::string node_name;
  Instant taken;
  WallTime wall_time;
  Result<Topology> topology;
  Result<Node> node;
  Result<PodList> pods;         // read before the kubelet was asked
  bool pods_are_fresh = false;  // just listed by the API server, not taken from a cache or a file
  KubeletState kubelet;
  Result<std::set<std::string>> pods_with_cgroups;  // kubelet UIDs
  std::map<std::string, PodName> logged_names;      // by kubelet UID; names the pods if `pods` has failed
  Findings findings;                                // about objects that could not be read
};

}  // namespace nodeledger
