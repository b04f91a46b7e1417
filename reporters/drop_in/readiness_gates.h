#pragma once

#include <functional>
#include <thread>

#include "accounting/pod.h"
#include "kube/api_client.h"
#include "support/doorbell.h"

namespace nodeledger {

// Sets the two conditions that a pod of resource-topology-exporter waits for, on a thread of its own. Thread-safe.
class ReadinessGates {
 public:
  struct State {
    bool is_fetched = false;
    bool is_updated = false;

    bool operator==(const State&) const = default;
  };

  // `state` is called on that thread.
  ReadinessGates(kube::Cluster& cluster, PodName pod, std::function<State()> state);

  // Call whenever the state may have changed.
  void Poke() { news_.Ring(); }

 private:
  void Run(kube::Cluster& cluster, const std::stop_token& stop);

  const PodName pod_;
  const std::function<State()> state_;
  Doorbell news_;
  std::jthread thread_;
};

}  // namespace nodeledger
