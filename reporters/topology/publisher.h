#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "kube/watched.h"
#include "reporters/topology/keeper.h"
#include "support/guarded.h"

namespace nodeledger {

// Keeps this node's NodeResourceTopology published, on threads of its own, so that a slow API server delays no scan.
// It never deletes the object: schedulers ignore one that is created after they start. Thread-safe.
class TopologyPublisher {
 public:
  TopologyPublisher(kube::Cluster& cluster, const std::string& node_name, bool shadow);

  // Replaces what should be published. With nothing, the stored object is left alone.
  void Offer(std::optional<TopologyObject> object, const std::string& cause);

  [[nodiscard]] PublishStatus status() const { return status_.Get(); }

 private:
  struct Inbox {
    std::optional<TopologyObject> object;
    std::string cause;
    bool is_new = false;
    bool watch_changed = false;
  };

  // Waits for news or for `deadline`.
  Inbox Await(std::optional<Instant> deadline, const std::stop_token& stop);
  void Run(bool shadow, const std::stop_token& stop);

  kube::Cluster& cluster_;
  Guarded<PublishStatus> status_;
  std::mutex mutex_;  // guards inbox_
  std::condition_variable_any news_;
  Inbox inbox_;
  kube::Watched<std::string> version_;
  std::jthread thread_;
};

}  // namespace nodeledger
