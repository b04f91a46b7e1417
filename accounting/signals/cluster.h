#pragma once

// What the aggregator knows of the cluster at one moment.

#include <memory>

#include "accounting/finding.h"
#include "accounting/quota/quota_ledger.h"
#include "accounting/signals/node_report.h"
#include "accounting/totals/batch.h"

namespace nodeledger {

// What the aggregator keeps of each pod in the cluster.
struct ClusterPod {
  // The quota keys that would make admission reject the pod, because a container omits that request or limit.
  struct Omissions {
    std::string workload;  // the finding's subject: the pod's controller, or else the pod
    std::vector<std::string> keys;

    bool operator==(const Omissions&) const = default;
  };

  PodCharge charge;
  SharedText node;                             // empty if the pod is not scheduled
  std::shared_ptr<const Omissions> omissions;  // only for a dry run of inherited bounds
  Uid uid;

  bool operator==(const ClusterPod& other) const {
    return uid == other.uid && node == other.node && charge == other.charge &&
           (omissions && other.omissions ? *omissions == *other.omissions : omissions == other.omissions);
  }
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
  std::string version;  // the resourceVersion
  // The report's sealed batches, and where the last of them ends. They stay packed JSON until they are counted,
  // because a large cluster's batches would take ten times the memory once decoded. The aggregator's round then frees
  // them.
  mutable std::string batches;
  MeterTime sealed_until{};
  MeterTime metered_until{};        // the meter clock when the report was made
  std::optional<WallTime> stamped;  // like `written`, but empty where only the node has said when

  bool operator==(const NodeUsage& other) const {
    return version == other.version && revision == other.revision && sealed_until == other.sealed_until;
  }
};

struct ClusterSnapshot {
  Instant taken;
  WallTime wall_time;  // by the API server's clock
  QuotaInputs quotas;  // quotas.pods points into `pods` below
  std::vector<std::shared_ptr<const ClusterPod>> pods;
  std::vector<std::shared_ptr<const NodeUsage>> node_usages;
  std::vector<MalformedQuota> malformed_quotas;
  Findings findings;  // about objects that could not be read
};

}  // namespace nodeledger
