#pragma once

#include "base/time.h"

namespace nodeledger {

// The monotonic clock, which tests override to run loops in simulated time. Code that only makes a decision takes the
// time as an argument instead.
class Clock {
 public:
  Clock() = default;
  Clock(const Clock&) = delete;
  Clock& operator=(const Clock&) = delete;
  virtual ~Clock() = default;

  [[nodiscard]] virtual Instant Now() const { return std::chrono::steady_clock::now(); }

  static const Clock& Real() {
    static const Clock kReal;
    return kReal;
  }
};

}  // namespace nodeledger
