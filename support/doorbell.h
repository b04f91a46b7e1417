#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <stop_token>
#include <utility>

namespace nodeledger {

// Wakes a single waiting thread. A ring while no thread waits is kept for the next Wait. Several rings count as one.
class Doorbell {
 public:
  void Ring() {
    {
      const std::lock_guard lock(mutex_);
      rung_ = true;
    }
    wake_.notify_one();
  }

  // Returns at a ring or at `deadline`. False if a stop was requested.
  bool Wait(const std::stop_token& stop, std::optional<std::chrono::steady_clock::time_point> deadline = {}) {
    std::unique_lock lock(mutex_);
    const auto was_rung = [this] { return std::exchange(rung_, false); };
    if (deadline) {
      wake_.wait_until(lock, stop, *deadline, was_rung);
    } else {
      wake_.wait(lock, stop, was_rung);
    }
    return !stop.stop_requested();
  }

 private:
  std::mutex mutex_;  // guards rung_
  bool rung_ = false;
  std::condition_variable_any wake_;
};

}  // namespace nodeledger
