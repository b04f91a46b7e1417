#pragma once

#include <algorithm>

#include "accounting/signals/change.h"
#include "base/time.h"

namespace nodeledger {

// A token bucket that allows one write per `period` on average, in bursts of up to kBurst. It starts full.
class WriteAllowance {
 public:
  [[nodiscard]] bool Permits(Instant now, Change change, Duration period) const {
    const int reserve = change == Change::kLarge ? 0 : kReserve;
    return change != Change::kNoise && full_at_ <= now + (kBurst - 1 - reserve) * period;
  }
  void Spend(Instant now, Duration period) { full_at_ = std::max(full_at_, now) + period; }

 private:
  static constexpr int kBurst = 5;
  // Small changes cannot use the last kReserve writes, so that a noisy node can still report a large change at once.
  static constexpr int kReserve = 3;

  Instant full_at_;
};

}  // namespace nodeledger
