#pragma once

#include <chrono>
#include <optional>
#include <random>

#include "base/time.h"
#include "kube/api_error.h"

namespace nodeledger::kube {

// How long to wait after a failure: 0.4 s, doubling up to a cap, plus up to as much again at random, and never less
// than the server asked. The cap is 30 s for an overloaded server and 5 s otherwise. A right that stays missing may be
// meant to, so there the cap grows to 50 s. Two quiet minutes start it afresh.
class Backoff {
 public:
  Duration After(const ApiError& error, Instant now = std::chrono::steady_clock::now());
  void Reset() { last_failure_.reset(); }

 private:
  Duration step_{};
  Instant first_failure_;
  std::optional<Instant> last_failure_;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace nodeledger::kube
