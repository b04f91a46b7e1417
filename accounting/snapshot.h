#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "accounting/cgroup_sample.h"
#include "accounting/enforcement/state.h"
#include "accounting/finding.h"
#include "accounting/kubelet.h"
#include "accounting/pod.h"
#include "accounting/quota/objects.h"
#include "accounting/result.h"
#include "accounting/time.h"
#include "accounting/topology.h"

namespace nodeledger {

struct Node {
  std::string uid;
  ResourceList allocatable;

  bool operator==(const Node&) const = default;
};

// Two passes over the cgroups. Without `earlier` there are no rates.
struct UsageWindow {
  std::shared_ptr<const CgroupPass> earlier;
  std::shared_ptr<const CgroupPass> later;
};

// Everything known about the node at one moment. Each source fails by itself.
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
  std::map<std::string, PodName> logged_names;      // by kubelet UID; stands in for `pods` where that failed
  Result<UsageWindow> usage;
  NodeEnforcement enforcement;
  bool usage_wanted = true;                   // false if it failed only for not having been measured
  std::optional<Result<QuotaInputs>> quotas;  // empty in the node agent, which does not watch quotas
  Findings findings;                          // about objects that could not be read
};

}  // namespace nodeledger
