#pragma once

#include <unordered_map>

#include "accounting/signals/cluster.h"

namespace nodeledger {

// Follows each node's reports. Their age is counted on our own clock from when they arrive, never on the node's.
class NodeTracker {
 public:
  struct ReportState {
    const NodeReport* report = nullptr;    // null if there is none, or it is malformed
    const NodeReport* previous = nullptr;  // the last good one before it; set only in the update that brought it
    bool is_fresh = false;
  };

  // What Of() gave before is no longer valid. Malformed reports are appended to `findings`.
  void Update(const ClusterSnapshot& cluster, Findings& findings);
  [[nodiscard]] ReportState Of(const std::string& node) const;

  // The nodes whose NodeUsage is stale or malformed, in order.
  [[nodiscard]] std::vector<std::string> StaleNodes() const;

 private:
  struct Track {
    std::shared_ptr<const NodeUsage> latest;
    std::shared_ptr<const NodeUsage> last_good;
    std::shared_ptr<const NodeUsage> previous;
    Instant arrived;
  };

  std::unordered_map<std::string, Track> tracks_;
  Instant now_;
};

}  // namespace nodeledger
