#pragma once

#include <chrono>
#include <optional>
#include <random>

#include "kube/api_error.h"

namespace nodeledger::kube {

// How long to wait after a failure: 0.4 s, doubling up to a cap, plus up to as much again at random, and never less
// than the server asked. The cap is 30 s for an overloaded server and 5 s otherwise. A right that stays missing may be
// meant to, so there the cap grows to 50 s. Two quiet minutes start it afresh.
class Backoff {
 public:
  using Clock = std::chrono::steady_clock;

  Clock::duration After(const ApiError& error, Clock::time_point now = Clock::now());
  void Reset() { last_failure_.reset(); }

 private:
  Clock::duration step_{};
  Clock::time_point first_failure_;
  std::optional<Clock::time_point> last_failure_;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace nodeledger::kube
