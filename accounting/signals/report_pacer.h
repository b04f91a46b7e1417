#pragma once

#include <random>

#include "accounting/signals/node_report.h"
#include "accounting/signals/write_allowance.h"

namespace nodeledger {

// Decides when a node reports. A real change is reported at most once per `interval` on average. Without a change, a
// heartbeat is sent after about two intervals.
class ReportPacer {
 public:
  // `seed` spreads the heartbeats of different nodes.
  ReportPacer(Duration interval, unsigned seed);

  [[nodiscard]] bool IsDue(const NodeReport& report, Instant now) const;
  void NoteWritten(NodeReport report, Instant now);

  [[nodiscard]] Duration longest_gap() const { return 2 * interval_; }

 private:
  Duration interval_;
  WriteAllowance allowance_;
  std::minstd_rand random_;
  NodeReport written_;
  Instant heartbeat_at_;
};

}  // namespace nodeledger
