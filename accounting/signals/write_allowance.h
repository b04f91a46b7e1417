#pragma once

#include <algorithm>

#include "accounting/time.h"

namespace nodeledger {

// One write for each `interval` on average, of which up to `burst` can be saved up. It starts full.
class WriteAllowance {
 public:
  WriteAllowance(Duration interval, int burst) : interval_(interval), burst_(burst) {}

  // Whether a write now would still leave `reserve` more.
  [[nodiscard]] bool Permits(Instant now, int reserve = 0) const {
    return full_at_ <= now + (burst_ - 1 - reserve) * interval_;
  }
  void Spend(Instant now) { full_at_ = std::max(full_at_, now) + interval_; }

 private:
  Duration interval_;
  int burst_;
  Instant full_at_;
};

}  // namespace nodeledger
