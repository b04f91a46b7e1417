#pragma once

#include <functional>
#include <optional>
#include <thread>

#include "base/result.h"
#include "support/guarded.h"

namespace nodeledger {

// Calls a source directly for as long as it answers. Once the source is unavailable, retries run on a background
// thread, so that a hanging source does not delay the other sources. Use from one thread only.
template <typename T>
class BackgroundRetry {
 public:
  // An exception from `ask` counts as the source being unavailable.
  explicit BackgroundRetry(std::function<Result<T>(const std::stop_token&)> ask) : ask_(std::move(ask)) {}

  // Returns the source's answer. While a retry is running, returns the last failure. The first call after the retry has
  // finished returns the retry's answer.
  Result<T> Get(const std::stop_token& stop) {
    std::optional<Result<T>> answer = last_.Is(kUnavailable) ? TakeRetry() : Attempt([&] { return ask_(stop); });
    if (answer) last_ = answer->status();
    if (!last_.Is(kUnavailable)) return std::move(answer).value();
    if (!retry_.joinable())
      retry_ = std::jthread([this](const std::stop_token& own) { retried_.Set(Attempt([&] { return ask_(own); })); });
    return last_.failure();
  }

  // Cancels any retry, so that the next Get calls the source directly.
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
