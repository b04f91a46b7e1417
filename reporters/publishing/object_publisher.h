#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <thread>

#include "kube/cache.h"
#include "reporters/publishing/reconciler.h"
#include "support/doorbell.h"
#include "support/guarded.h"

namespace nodeledger {

// Publishes one API object on a thread of its own, so that a slow API server delays no scan. It watches the object,
// retries after failures, and logs them. Thread-safe.
class ObjectPublisher {
 public:
  struct Settings {
    std::string topic;                        // for the log
    std::optional<kube::Collection> watched;  // selects the object; empty for no watch
    // Runs on the publisher's thread, after each attempt.
    std::function<void(const PublishStatus&)> on_status = [](const PublishStatus& /*status*/) {};
  };

  // `cluster` and `reconciler` must outlive the publisher.
  ObjectPublisher(kube::Cluster& cluster, Reconciler& reconciler, Settings settings);

  // Call when there may be something new to publish.
  void Wake() { doorbell_.Ring(); }

  [[nodiscard]] PublishStatus status() const { return status_.Get(); }

 private:
  WatchNews TakeWatchNews();
  void Run(const std::stop_token& stop);

  kube::Cluster& cluster_;
  Reconciler& reconciler_;
  const Settings settings_;
  Guarded<PublishStatus> status_;
  std::atomic<bool> watch_changed_ = false;
  Doorbell doorbell_;
  std::optional<kube::Watched<std::string>> version_;
  std::jthread thread_;
};

}  // namespace nodeledger
