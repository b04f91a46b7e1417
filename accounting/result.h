#pragma once

#include <exception>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

namespace nodeledger {

// Why there is no value, in words for an operator: the cause and, where known, the cure.
struct Failure {
  std::string message;
};

// A value or a Failure. Dereferencing a failure throws std::bad_optional_access.
template <typename T>
class Result {
 public:
  Result() : error_("not read") {}
  Result(T value) : value_(std::move(value)) {}
  Result(Failure failure) : error_(std::move(failure.message)) {}

  [[nodiscard]] bool ok() const { return value_.has_value(); }
  explicit operator bool() const { return ok(); }

  // Empty when ok().
  [[nodiscard]] const std::string& error() const { return error_; }

  const T& operator*() const { return value_.value(); }
  T& operator*() { return value_.value(); }
  const T* operator->() const { return &value_.value(); }
  T* operator->() { return &value_.value(); }

 private:
  std::optional<T> value_;
  std::string error_;
};

// Runs `read` and turns what it throws into a Failure, so that one source cannot take the others down.
template <typename Read>
Result<std::invoke_result_t<Read>> Attempt(const Read& read) {
  try {
    return read();
  } catch (const std::exception& error) {
    return Failure{error.what()};
  }
}

// The same for a step without a value. Empty if it went well.
template <typename Step>
std::string FailureOf(const Step& step) {
  return Attempt([&step] { return step(), true; }).error();
}

}  // namespace nodeledger
