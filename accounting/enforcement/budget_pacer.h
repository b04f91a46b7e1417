#pragma once

#include "accounting/enforcement/budget.h"
#include "accounting/signals/write_allowance.h"

namespace nodeledger {

// Decides when one node's budget is written. All times derive from the report interval, which is 30 s by default.
class BudgetPacer {
 public:
  explicit BudgetPacer(Duration interval);

  // A new or withdrawn budget is due at once, and a renewal every 40 s. A real change is due at most once per interval
  // on average.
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
