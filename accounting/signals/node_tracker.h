#pragma once

#include <unordered_map>

#include "accounting/signals/cluster.h"

namespace nodeledger {

// A node can miss two heartbeats before it is stale.
inline Duration StaleAfter(const NodeReport& report) { return report.heartbeat * 5 / 2; }

// Tracks each node's reports. A report's age runs from its arrival on the aggregator's clock, never on the node's.
class NodeTracker {
 public:
  struct ReportState {
    const NodeReport* report = nullptr;  // null if there is none, or it is malformed
    bool is_fresh = false;
  };

  // Invalidates earlier results of Of(). Appends a finding for each malformed report.
  void Update(const ClusterSnapshot& cluster, Findings& findings);
  [[nodiscard]] ReportState Of(const std::string& node) const;

  // The sorted names of the nodes whose NodeUsage is stale or malformed.
  [[nodiscard]] std::vector<std::string> StaleNodes() const;
  [[nodiscard]] bool HasStaleNodes() const;

 private:
  struct Track {
    std::shared_ptr<const NodeUsage> latest;
    Instant arrived;
  };

  std::unordered_map<std::string, Track> tracks_;
  Instant now_;
};

}  // namespace nodeledger
