#pragma once

#include <chrono>
#include <string>

#include "base/result.h"

namespace nodeledger {

// Marks work in progress, such as one iteration of a loop, from construction to destruction. /healthz fails while any
// such work is past its time limit. The list of work is global to the process, so a loop needs no other wiring.
// Thread-safe.
class WatchedWork {
 public:
  // `what` is a string literal such as "a scan". Every blocking call in the work must have its own timeout, far shorter
  // than `limit`.
  explicit WatchedWork(const char* what, std::chrono::nanoseconds limit = std::chrono::minutes(1));
  WatchedWork(const WatchedWork&) = delete;
  WatchedWork& operator=(const WatchedWork&) = delete;
  ~WatchedWork();

  // Fails if any work is past its limit. The error names the oldest such work.
  static Status Liveness(std::chrono::steady_clock::time_point now = std::chrono::steady_clock::now());

 private:
  const char* const what_;
  const std::chrono::steady_clock::time_point deadline_;
};

}  // namespace nodeledger
