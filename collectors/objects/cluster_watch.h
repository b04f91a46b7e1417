#pragma once

#include <functional>
#include <optional>
#include <string>

#include "accounting/zones/publishing.h"
#include "collectors/objects/object_store.h"

namespace nodeledger {

// Watches this node's pods and its own Node, and nothing else: there is one of these on every node.
class ClusterWatch {
 public:
  // `on_change` runs on the watches' threads.
  ClusterWatch(kube::Cluster& cluster, const std::string& node_name, const std::function<void()>& on_change);

  // Sets the snapshot's pods and Node. While the whole API is away they keep their last values. One that is refused,
  // or keeps failing while the other works, becomes a failed source instead. For one thread.
  CacheStatus Fill(Snapshot& snapshot);

  // Call after each scan. A kubelet that keeps disagreeing with the cache is the first sign of a watch that has gone
  // silent, so that is then opened anew, once.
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
