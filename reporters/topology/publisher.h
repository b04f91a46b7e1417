#pragma once

#include <optional>
#include <string>
#include <thread>

#include "kube/watched.h"
#include "reporters/topology/keeper.h"
#include "support/doorbell.h"
#include "support/guarded.h"

namespace nodeledger {

// Keeps this node's NodeResourceTopology published, on threads of its own, so that a slow API server delays no scan.
// It never deletes the object: schedulers ignore one that is created after they start. Thread-safe.
class TopologyPublisher {
 public:
  // `on_status` runs on one of those threads, after each attempt.
  TopologyPublisher(kube::Cluster& cluster, const std::string& node_name, KeeperSettings settings,
                    std::function<void(const PublishStatus&)> on_status);

  // Replaces what should be published. With nothing, the stored object is left alone.
  void Offer(std::optional<TopologyObject> object, const Occasion& occasion);

  [[nodiscard]] PublishStatus status() const { return status_.Get(); }

 private:
  struct Inbox {
    std::shared_ptr<const TopologyObject> object;
    Occasion occasion;
    bool is_new = false;
    bool watch_changed = false;
  };

  Inbox TakeInbox();
  void Run(const std::string& node_name, KeeperSettings settings, const std::stop_token& stop);

  kube::Cluster& cluster_;
  const std::function<void(const PublishStatus&)> on_status_;
  Guarded<PublishStatus> status_;
  Guarded<Inbox> inbox_;
  Doorbell news_;
  kube::Watched<std::string> version_;
  std::jthread thread_;
};

}  // namespace nodeledger
