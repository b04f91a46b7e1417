#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>

#include "kube/cluster.h"
#include "kube/lease.h"

namespace nodeledger::kube {

// The API server's time, as of winning a Lease. It runs on our monotonic clock, so no step or skew of ours moves it.
class ServerClock {
 public:
  explicit ServerClock(std::chrono::sys_seconds now) : start_(now), started_(std::chrono::steady_clock::now()) {}

  [[nodiscard]] std::chrono::sys_seconds At(std::chrono::steady_clock::time_point instant) const {
    return start_ + std::chrono::floor<std::chrono::seconds>(instant - started_);
  }

 private:
  std::chrono::sys_seconds start_;
  std::chrono::steady_clock::time_point started_;
};

struct Candidate {
  Lease::Claim claim;
  // Runs on a thread of its own for one term. Its token asks it to stop before anyone else can have the Lease.
  std::function<void(const std::stop_token&, ServerClock)> lead;
  // After each look at the Lease: who holds it, or why that is unknown.
  std::function<void(const std::string& holder, const Status& status)> on_look;
};

// Competes for the Lease, term after term, until a stop is requested. Then it releases the Lease.
void Campaign(Cluster& cluster, const Candidate& candidate, const std::stop_token& stop);

}  // namespace nodeledger::kube
