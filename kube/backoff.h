#pragma once

#include <chrono>
#include <optional>

#include "base/time.h"
#include "kube/api_error.h"

namespace nodeledger::kube {

// How long to wait after a failed request. The delay starts at 0.4 s and doubles up to a maximum. Jitter adds up to
// 100%, and the result is never less than the server's Retry-After.
// The maximum is 30 s for an overloaded server and 5 s otherwise. While a 403 persists it grows to 50 s, because the
// permission may be missing on purpose. While a 404 persists it grows to 30 s, because many kinds are optional.
// After two minutes without a failure, the delay starts over.
class Backoff {
 public:
  Duration After(const ApiError& error, Instant now = std::chrono::steady_clock::now());
  void Reset() { last_failure_.reset(); }

 private:
  Duration step_{};
  Instant first_failure_;
  std::optional<Instant> last_failure_;
};

}  // namespace nodeledger::kube
