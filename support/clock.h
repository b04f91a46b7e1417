#pragma once

#include "base/time.h"

namespace nodeledger {

// The monotonic clock, for loops that tests run in simulated time. Decisions take the time as an argument instead.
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
