#pragma once

#include <functional>
#include <optional>
#include <thread>

#include "accounting/result.h"
#include "support/guarded.h"

namespace nodeledger {

// Asks a source directly for as long as it answers. Once it has failed, the retries run on a thread of their own, so
// that one that hangs holds up no other source. For one thread.
template <typename T>
class PatientCall {
 public:
  explicit PatientCall(std::function<T(const std::stop_token&)> ask) : ask_(std::move(ask)) {}

  // A retry's answer comes with the call after the one that started it.
  Result<T> Get(const std::stop_token& stop) {
    std::optional<Result<T>> answer = failure_ ? TakeRetry() : Attempt([&] { return ask_(stop); });
    if (answer) failure_ = *answer ? std::nullopt : std::optional(Failure{answer->error()});
    if (!failure_) return std::move(answer).value();
    if (!retry_.joinable())
      retry_ = std::jthread([this](const std::stop_token& own) { retried_.Set(Attempt([&] { return ask_(own); })); });
    return *failure_;
  }

  // The next call asks directly.
  void Reset() {
    retry_ = {};
    retried_.Set({});
    failure_.reset();
  }

 private:
  std::optional<Result<T>> TakeRetry() {
    std::optional<Result<T>> answer = retried_.With([](auto& held) { return std::exchange(held, std::nullopt); });
    if (answer) retry_.join();
    return answer;
  }

  const std::function<T(const std::stop_token&)> ask_;
  std::optional<Failure> failure_;
  Guarded<std::optional<Result<T>>> retried_;
  std::jthread retry_;
};

}  // namespace nodeledger
