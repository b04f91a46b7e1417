#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>

#include "kube/cluster.h"
#include "kube/lease.h"
#include "kube/tenure.h"

namespace nodeledger::kube {

// An estimate of the API server's time. It starts from the server's timestamp on the write that won the Lease. It then
// advances with our monotonic clock, so a skew or jump of our wall clock does not affect it.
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
  // Runs on its own thread for one term as leader. The tenure ends before another candidate can take the Lease.
  std::function<void(const Tenure&, ServerClock)> lead;
  // Called after each attempt to take or renew the Lease, with the last known holder. `status` has any request's error.
  std::function<void(const std::string& holder, const Status& status)> on_attempt;
};

// Runs leader election, term after term, until a stop is requested. Then releases the Lease if this process leads.
void Campaign(Cluster& cluster, const Candidate& candidate, const std::stop_token& stop);

}  // namespace nodeledger::kube
