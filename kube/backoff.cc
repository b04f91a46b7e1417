#include "kube/backoff.h"

#include <algorithm>

namespace nodeledger::kube {

using namespace std::chrono_literals;

Backoff::Clock::duration Backoff::After(const ApiError& error, Clock::time_point now) {
  const bool afresh = !last_failure_ || now - *last_failure_ > 2min;
  last_failure_ = now;
  step_ = afresh ? 400ms : std::min<Clock::duration>(2 * step_, error.IsOverload() ? 30s : 5s);
  const Clock::duration jitter(std::uniform_int_distribution<Clock::rep>(0, step_.count())(random_));
  return std::max<Clock::duration>(step_ + jitter, error.retry_after());
}

}  // namespace nodeledger::kube
