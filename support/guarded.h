#pragma once

#include <mutex>
#include <utility>

namespace nodeledger {

// A value that threads hand to one another by copy.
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

  // Runs `change` on the value, under the lock, and returns what that does.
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
