#pragma once

#include <optional>

#include "base/time.h"

namespace nodeledger {

// True if a node with `cpus` CPUs can have spent `cpu_time` in `window`. The kernel updates its counters in ticks, so
// this allows a tenth and one CPU more. With `cpus` unknown, only a negative time is impossible.
bool IsPossibleCpuTime(Duration cpu_time, Duration window, std::optional<std::size_t> cpus);

// Turns readings of a cgroup's CPU time into increases. A reading that dips or leaps adds nothing, and the next one
// shows whether the counter has returned or has moved for good. No CPU time is ever counted twice.
class CpuCounter {
 public:
  // Returns the CPU time that `value` adds. The first reading adds nothing.
  Duration Advance(Duration value, Instant now, std::optional<std::size_t> cpus);

  // The last reading that was counted.
  [[nodiscard]] std::optional<Duration> trusted() const {
    return trusted_ ? std::optional(trusted_->value) : std::nullopt;
  }

 private:
  struct Reading {
    Duration value{};
    Instant taken;
  };

  std::optional<Reading> trusted_;
  std::optional<Reading> suspect_;  // the last reading, if it could not follow from `trusted_`
};

}  // namespace nodeledger
