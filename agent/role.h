#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "reporters/metrics/exposition.h"

namespace nodeledger {

// How a role's main loop tells the systemd watchdog that the loop is not stuck.
struct Heartbeat {
  std::optional<Duration> interval;  // the longest pause between beats, if there is a limit
  std::function<void()> beat = [] {};
};

// One job of the daemon: the node agent or the aggregator. Every method but Run is thread-safe.
class Role {
 public:
  Role() = default;
  Role(const Role&) = delete;
  Role& operator=(const Role&) = delete;
  virtual ~Role() = default;

  // Returns only on a stop request. Whatever goes wrong is logged once and retried.
  virtual void Run(const Heartbeat& heartbeat, const std::stop_token& stop) = 0;

  virtual Status Readiness() = 0;

  virtual void AddMetrics(Exposition& out) = 0;
};

}  // namespace nodeledger
