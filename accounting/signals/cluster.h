#pragma once

// What the aggregator knows of the cluster at one moment.

#include <memory>

#include "accounting/finding.h"
#include "accounting/quota/objects.h"
#include "accounting/signals/node_report.h"

namespace nodeledger {

// All that is kept of each pod of the cluster.
struct ClusterPod {
  PodCharge charge;
  std::string uid;
  std::string node;
  ResourceList overhead;

  bool operator==(const ClusterPod&) const = default;
};

// One version of an API object's content.
struct Revision {
  std::string uid;
  std::int64_t generation = 0;

  bool operator==(const Revision&) const = default;
};

struct NodeUsage {
  std::string node;
  Revision revision;
  std::optional<WallTime> written;  // by the API server's clock
  Result<NodeReport> report;

  bool operator==(const NodeUsage& other) const { return revision == other.revision; }
};

struct ClusterSnapshot {
  Instant taken;
  WallTime wall_time;  // by the API server's clock
  QuotaInputs quotas;  // its pods point into `pods`
  std::vector<std::shared_ptr<const ClusterPod>> pods;
  std::vector<std::shared_ptr<const NodeUsage>> node_usages;
  Findings findings;  // about objects that could not be read
};

}  // namespace nodeledger
