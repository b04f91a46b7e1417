#pragma once

#include <condition_variable>
#include <thread>

#include "kube/cluster.h"
#include "reporters/events.h"

namespace nodeledger {

// Delivers Events on a thread of its own, so that nobody waits for the API server. Thread-safe.
class EventSender {
 public:
  explicit EventSender(kube::Cluster& cluster);

  void Send(Event event);

 private:
  void Run(kube::Cluster& cluster, const std::stop_token& stop);

  std::mutex mutex_;  // guards inbox_
  std::vector<Event> inbox_;
  std::condition_variable_any news_;
  std::jthread thread_;
};

}  // namespace nodeledger
