#pragma once

#include <mutex>
#include <utility>

namespace nodeledger {

// A value behind a mutex. Threads share it by copying it in and out.
template <typename T>
class Guarded {
 public:
  Guarded() = default;
  explicit Guarded(T value) : value_(std::move(value)) {}

  [[nodiscard]] T Get() const {
    const std::lock_guard lock(mutex_);
    return value_;
  }

  void Set(T value) {
    const std::lock_guard lock(mutex_);
    std::swap(value_, value);
  }

  // Runs `change` on the value, under the lock, and returns the result of `change`.
  template <typename Change>
  auto With(const Change& change) {
    const std::lock_guard lock(mutex_);
    return change(value_);
  }

 private:
  mutable std::mutex mutex_;
  T value_{};
};

}  // namespace nodeledger
