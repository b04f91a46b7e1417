#pragma once

#include <chrono>
#include <string>

#include "base/result.h"

namespace nodeledger {

// One turn of a loop, from construction to destruction. The whole process has one list of these, which /healthz reads,
// so a loop needs no wiring to be watched. Thread-safe.
class WatchedWork {
 public:
  // `what` is a literal such as "a scan". Every call that the work makes must have a far shorter deadline of its own.
  explicit WatchedWork(const char* what, std::chrono::nanoseconds limit = std::chrono::minutes(1));
  WatchedWork(const WatchedWork&) = delete;
  WatchedWork& operator=(const WatchedWork&) = delete;
  ~WatchedWork();

  // Fails if some work is past its limit, and names the oldest.
  static Status Liveness(std::chrono::steady_clock::time_point now = std::chrono::steady_clock::now());

 private:
  const char* const what_;
  const std::chrono::steady_clock::time_point deadline_;
};

}  // namespace nodeledger
