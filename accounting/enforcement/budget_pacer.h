#pragma once

#include "accounting/enforcement/budget.h"
#include "accounting/signals/pace.h"
#include "accounting/signals/write_allowance.h"

namespace nodeledger {

// 90 s by default, which outlasts one missed renewal.
inline Duration BudgetLifetime(Duration interval) { return 3 * interval; }

// Decides when a change of one node's budget is written.
class BudgetPacer {
 public:
  // A new or withdrawn budget is due at once. A real change is due at most once per routine period on average. At a
  // stretched pace, a small change waits for the write that acknowledges the node's next report.
  [[nodiscard]] bool IsDue(const Budget& stored, const Budget& wanted, const Pace& pace, Instant now) const;
  // Call only for a write that IsDue asked for.
  void NoteWritten(const Pace& pace, Instant when);

 private:
  WriteAllowance allowance_;
  Instant written_at_;
};

}  // namespace nodeledger
