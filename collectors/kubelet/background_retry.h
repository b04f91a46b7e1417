#pragma once

#include <functional>
#include <optional>
#include <thread>

#include "base/result.h"
#include "support/guarded.h"

namespace nodeledger {

// Asks a source directly for as long as it answers. Once it is unavailable, the retries run on a thread of their own,
// so that a source that hangs holds up no other. For one thread.
template <typename T>
class BackgroundRetry {
 public:
  // What `ask` throws counts as unavailable.
  explicit BackgroundRetry(std::function<Result<T>(const std::stop_token&)> ask) : ask_(std::move(ask)) {}

  // A retry's answer is returned by the first call after the retry has finished.
  Result<T> Get(const std::stop_token& stop) {
    std::optional<Result<T>> answer = last_.Is(kUnavailable) ? TakeRetry() : Attempt([&] { return ask_(stop); });
    if (answer) last_ = answer->status();
    if (!last_.Is(kUnavailable)) return std::move(answer).value();
    if (!retry_.joinable())
      retry_ = std::jthread([this](const std::stop_token& own) { retried_.Set(Attempt([&] { return ask_(own); })); });
    return last_.failure();
  }

  // Makes the next call ask directly.
  void Reset() {
    retry_ = {};
    retried_.Set({});
    last_ = {};
  }

 private:
  static constexpr Failure::Kind kUnavailable = Failure::Kind::kUnavailable;

  std::optional<Result<T>> TakeRetry() {
    std::optional<Result<T>> answer = retried_.With([](auto& held) { return std::exchange(held, std::nullopt); });
    if (answer) retry_.join();
    return answer;
  }

  const std::function<Result<T>(const std::stop_token&)> ask_;
  Status last_;
  Guarded<std::optional<Result<T>>> retried_;  // empty until the retry has finished
  std::jthread retry_;
};

}  // namespace nodeledger
