#pragma once

#include <random>

#include "accounting/signals/node_report.h"
#include "accounting/signals/write_allowance.h"

namespace nodeledger {

// When a node reports: on real change, at most once per `interval` on average, and on a heartbeat of about twice that.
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
