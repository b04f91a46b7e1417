#pragma once

#include <map>
#include <random>

#include "accounting/signals/node_report.h"
#include "accounting/signals/pace.h"
#include "accounting/signals/write_allowance.h"

namespace nodeledger {

// Decides when a node reports. A real change is reported at most once per routine period on average. Without a change,
// a heartbeat is sent after about two intervals, or after the routine period if that is longer.
// At a stretched pace, only a surge is reported early: the pods of one binding use half as much again as was reported,
// or a third less, in two passes running.
class ReportPacer {
 public:
  // `seed` spreads the heartbeats of different nodes.
  ReportPacer(Duration interval, unsigned seed) : pace_{interval, interval}, random_(seed) {}

  // Takes effect with the next write. A period below the interval has no effect.
  void SetRoutinePeriod(Duration period) { pace_.routine = std::max(pace_.interval, period); }

  // Call once for each pass.
  bool IsDue(const NodeReport& report, Instant now);
  void NoteWritten(NodeReport report, Instant now);

  [[nodiscard]] Duration longest_gap() const { return std::max(2 * pace_.interval, pace_.routine); }

 private:
  Pace pace_;
  WriteAllowance allowance_;
  std::minstd_rand random_;
  NodeReport written_;
  Instant written_at_;
  Instant heartbeat_at_;
  bool was_stretched_ = false;       // at the last write
  std::map<Binding, bool> surging_;  // in the last pass; true for a rise
};

}  // namespace nodeledger
