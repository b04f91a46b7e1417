#pragma once

#include <mutex>
#include <stop_token>
#include <thread>

#include "base/time.h"

namespace nodeledger::kube {

// The time for which this process may act as the leader. It ends at its deadline, whatever the thread that renews the
// Lease is doing, and never begins again. Thread-safe.
class Tenure {
 public:
  explicit Tenure(Instant deadline);

  // Moves the deadline, unless it has passed. Returns Lasts().
  bool ExtendTo(Instant deadline);
  void End() { ended_.request_stop(); }

  // Reads the clock, so it is right even in a process that has just been thawed, before the timer has run.
  [[nodiscard]] bool Lasts() const;
  // Its stop is requested when the tenure ends.
  [[nodiscard]] std::stop_token token() const { return ended_.get_token(); }

 private:
  [[nodiscard]] Duration TimeLeft() const;

  mutable std::mutex mutex_;  // guards deadline_
  Instant deadline_;
  std::stop_source ended_;
  std::jthread timer_;
};

}  // namespace nodeledger::kube
