#pragma once

#include <atomic>
#include <thread>

#include "kube/cluster.h"
#include "reporters/events/queue.h"
#include "support/doorbell.h"
#include "support/guarded.h"

namespace nodeledger {

// Delivers Events on a thread of its own, so that nobody waits for the API server. Thread-safe.
class EventSender {
 public:
  explicit EventSender(kube::Cluster& cluster);

  void Send(Event event);

  // Waits until every Event passed to Send has been delivered or refused, or until `timeout` has passed.
  void Flush(Duration timeout);

  [[nodiscard]] std::uint64_t failures() const { return failures_; }

 private:
  void Run(kube::Cluster& cluster, const std::stop_token& stop);

  Guarded<std::vector<Event>> inbox_;
  std::atomic<std::uint64_t> sent_ = 0;
  std::atomic<std::uint64_t> settled_ = 0;  // how many of `sent_` were delivered or dropped
  std::atomic<std::uint64_t> failures_ = 0;
  Doorbell doorbell_;
  Doorbell progress_;
  std::jthread thread_;
};

}  // namespace nodeledger
