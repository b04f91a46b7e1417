#pragma once

#include <thread>

#include "kube/cluster.h"
#include "reporters/events.h"
#include "support/doorbell.h"
#include "support/guarded.h"

namespace nodeledger {

// Delivers Events on a thread of its own, so that nobody waits for the API server. Thread-safe.
class EventSender {
 public:
  explicit EventSender(kube::Cluster& cluster);

  void Send(Event event);

 private:
  void Run(kube::Cluster& cluster, const std::stop_token& stop);

  Guarded<std::vector<Event>> inbox_;
  Doorbell news_;
  std::jthread thread_;
};

}  // namespace nodeledger
