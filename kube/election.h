#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>

#include "kube/cluster.h"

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
  std::string lease_namespace;
  std::string lease_name;
  std::string identity;  // of this process alone

  // Runs on a thread of its own for one term. Its token asks it to stop before anyone else can have the Lease.
  std::function<void(const std::stop_token&, ServerClock)> lead;
  // After each look at the Lease: who holds it, or why that is unknown.
  std::function<void(const std::string& holder, const std::string& problem)> on_look;
};

// Stands for the Lease, term after term, until a stop is requested; then gives it up. A Lease lasts 12 s from when a
// candidate last saw it change, on that candidate's own clock.
void Campaign(Cluster& cluster, const Candidate& candidate, const std::stop_token& stop);

// The path of the collection.
std::string LeasesIn(const std::string& ns);

}  // namespace nodeledger::kube
