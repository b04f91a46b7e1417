#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "reporters/exposition.h"
#include "support/guarded.h"

namespace nodeledger {

// How a role's main loop shows that it still turns.
struct Heartbeat {
  std::optional<Duration> interval;  // the longest pause between beats, if there is a limit
  std::function<void()> beat = [] {};
};

// One job of the daemon: the node agent or the aggregator. All but Run are thread-safe.
class Role {
 public:
  Role() = default;
  Role(const Role&) = delete;
  Role& operator=(const Role&) = delete;
  virtual ~Role() = default;

  // Returns only on a stop request. Whatever goes wrong is logged once and retried.
  virtual void Run(const Heartbeat& heartbeat, const std::stop_token& stop) = 0;

  // Both are empty if all is well.
  [[nodiscard]] virtual std::string WhyUnhealthy() const = 0;
  virtual std::string WhyNotReady() = 0;

  virtual void AddMetrics(Exposition& out) = 0;
};

// Tells whether a loop is stuck in the middle of its work. Thread-safe.
class StallDetector {
 public:
  void Begin() { since_.Set(std::chrono::steady_clock::now()); }
  void End() { since_.Set(std::nullopt); }

  // Every call that a loop makes has a far shorter deadline of its own.
  [[nodiscard]] std::string WhyStalled(const std::string& work) const {
    const std::optional<Instant> since = since_.Get();
    return since && std::chrono::steady_clock::now() - *since > std::chrono::minutes(1)
               ? work + " has been stuck for over a minute"
               : "";
  }

 private:
  Guarded<std::optional<Instant>> since_;
};

}  // namespace nodeledger
