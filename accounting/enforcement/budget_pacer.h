#pragma once

#include "accounting/enforcement/budget.h"
#include "accounting/signals/write_allowance.h"

namespace nodeledger {

// When one node's budget is written. All times follow from the report interval, 30 s as shipped.
class BudgetPacer {
 public:
  explicit BudgetPacer(Duration interval);

  // At once to issue or withdraw it; every 40 s to renew it; and on real change, once per interval on average.
  [[nodiscard]] bool IsDue(const Budget& wanted, Instant now) const;
  void NoteWritten(Budget budget, Instant when);

  // 90 s, which outlasts one missed renewal.
  [[nodiscard]] Duration lifetime() const { return 3 * interval_; }
  [[nodiscard]] Instant written_at() const { return written_at_; }

 private:
  [[nodiscard]] bool IsRenewal(Instant now) const { return now - written_at_ >= interval_ * 4 / 3; }

  Duration interval_;
  WriteAllowance allowance_;
  Budget written_;
  Instant written_at_;
};

}  // namespace nodeledger
