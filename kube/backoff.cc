#include "kube/backoff.h"

#include <algorithm>
#include <random>

namespace nodeledger::kube {

using namespace std::chrono_literals;

Duration Backoff::After(const ApiError& error, Instant now) {
  const bool afresh = !last_failure_ || now - *last_failure_ > 2min;
  last_failure_ = now;
  if (afresh) first_failure_ = now;
  Duration cap = error.IsOverload() ? 30s : 5s;
  if (error.status() == kForbidden) cap = std::clamp<Duration>((now - first_failure_) / 10, 5s, 50s);
  if (error.status() == kNotFound) cap = std::clamp<Duration>((now - first_failure_) / 10, 5s, 30s);
  step_ = afresh ? 400ms : std::min(2 * step_, cap);
  // The time since boot differs between nodes, so they spread out. A simulation with its own clock stays repeatable.
  std::mt19937_64 random(static_cast<std::uint64_t>(now.time_since_epoch().count()));
  const Duration jitter(std::uniform_int_distribution<Duration::rep>(0, step_.count())(random));
  return std::max<Duration>(step_ + jitter, error.retry_after());
}

}  // namespace nodeledger::kube
