#pragma once

#include <functional>
#include <optional>
#include <string>

#include "accounting/zones/publishing.h"
#include "accounting/zones/watch_tracker.h"
#include "collectors/objects/object_store.h"

namespace nodeledger {

// Watches only this node's pods and its Node. Every node runs these watches, so they must be cheap for the API server.
class ClusterWatch {
 public:
  // `on_change` runs on the watches' threads.
  ClusterWatch(kube::Cluster& cluster, const std::string& node_name, const std::function<void()>& on_change);

  // Sets the snapshot's pods and Node. While the API server is unreachable, both keep their last values. But a watch
  // that is refused, or that keeps failing while the other watch works, becomes a failed source. Call from one thread
  // only.
  CacheStatus Fill(Snapshot& snapshot);

  // Call after each scan, saying whether the kubelet disagrees with the pod cache. A lasting disagreement is the first
  // sign that the pod watch has gone silent. So after 4 s the watch is reopened, once per disagreement.
  void NoteDisagreement(bool disagrees);

 private:
  ObjectStore store_;
  WatchTracker pods_tracker_;
  WatchTracker node_tracker_;
  std::optional<Instant> disagreeing_since_;
  bool has_reconnected_ = false;
  bool node_was_seen_ = false;
  std::jthread pod_watch_;
  std::jthread node_watch_;
};

}  // namespace nodeledger
