#pragma once

#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>

namespace nodeledger::kube {

enum HttpStatus : long {
  kNoResponse = 0,
  kUnauthorized = 401,
  kForbidden = 403,
  kNotFound = 404,
  kConflict = 409,
  kGone = 410,
  kUnprocessable = 422,
  kTooManyRequests = 429,
  kFirstServerError = 500,
  kUnavailable = 503,
};

// A request that failed, whether the server refused it or was never reached.
class ApiError : public std::runtime_error {
 public:
  ApiError(long status, const std::string& message, std::chrono::seconds retry_after = {})
      : std::runtime_error(""),
        message_(std::make_shared<const std::string>(message)),
        status_(status),
        retry_after_(retry_after) {}

  [[nodiscard]] const char* what() const noexcept override { return message_->c_str(); }
  [[nodiscard]] long status() const { return status_; }
  [[nodiscard]] std::chrono::seconds retry_after() const { return retry_after_; }

  [[nodiscard]] bool IsOverload() const { return status_ == kTooManyRequests || status_ >= kFirstServerError; }

  // The server is unreachable or overloaded, or rejects our credentials, so any other request would fail too.
  [[nodiscard]] bool IsTransient() const { return status_ == kNoResponse || status_ == kUnauthorized || IsOverload(); }
  // The request will keep failing until someone grants an RBAC permission or installs a CRD.
  [[nodiscard]] bool IsRefusal() const { return status_ == kForbidden || status_ == kNotFound; }

 private:
  // The message is kept here because errors are copied to other threads. std::runtime_error shares its text between
  // copies in a way that ThreadSanitizer cannot follow.
  std::shared_ptr<const std::string> message_;
  long status_;
  std::chrono::seconds retry_after_;
};

inline ApiError MissingCrd(const std::string& kind) {
  return {kNotFound, "the " + kind + " CRD is not installed; apply the one in deploy/crds"};
}

}  // namespace nodeledger::kube
