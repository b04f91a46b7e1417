#pragma once

// Which days a batch belongs to, and when a day stops changing.

#include "accounting/history/period.h"
#include "accounting/signals/cluster.h"

namespace nodeledger::history {

using Moment = std::chrono::sys_time<MeterTime>;

struct Interval {
  Moment from;
  Moment to;
};

// Counts back from the time at which the API server stored the report, so the node gives only lengths of time.
// It is never empty, and never ends after `now`.
Interval PlaceInTime(const Batch& batch, const NodeUsage& report, WallTime now);

// The times that count for `day`. The first of the `open` days also takes all before it, and the last all after it.
Interval WindowOf(Day day, const Span& open);

// What falls into `window` of totals that grew evenly during `batch`. The shares of adjoining windows add up exactly.
Totals ShareOf(const Totals& totals, const Interval& batch, const Interval& window);

// Keeps a day open for the reports that are still on their way. It lasts for one term as leader.
class Closing {
 public:
  // Call in each round. `settling` is how long the nodes need to deliver what they hold, once they are heard.
  void Note(bool has_stale_nodes, Duration settling, Instant now);

  [[nodiscard]] bool has_settled() const { return has_settled_; }
  // The days before this one may be closed. Empty if none may.
  [[nodiscard]] std::optional<Day> ClosesBefore(WallTime now) const;

 private:
  std::optional<Instant> began_;
  Instant last_stale_;
  bool has_settled_ = false;
  bool is_calm_ = false;
};

}  // namespace nodeledger::history
