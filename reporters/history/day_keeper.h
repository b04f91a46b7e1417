#pragma once

#include <set>

#include "accounting/history/dating.h"
#include "accounting/history/level_watch.h"
#include "accounting/totals/book.h"

namespace nodeledger::history {

// Keeps the open days in the book of totals. Not thread-safe. Make a new keeper for each term as leader.
class DayKeeper {
 public:
  using VisitBatch = std::function<void(const Batch& batch, const Interval& time)>;

  // What a new revision of the book has counted.
  struct Counted {
    std::optional<Moment> earliest;                 // empty if there are no batches
    std::function<void(const VisitBatch&)> replay;  // decodes them again
  };

  // Call in each round. `routine` is that of the cluster's Pace.
  void Watch(const ClusterLedger& ledger, const NodeTracker& nodes, bool is_complete, Duration routine);

  // True if the book should be written even without new batches.
  [[nodiscard]] bool IsDue(const TotalsBook& stored, const std::set<Day>& archived, WallTime now) const;

  // Brings the days of `next` up to its `as_of`, and drops those that are archived.
  void Advance(TotalsBook& next, const TotalsBook& stored, const QuotaLedger& quotas, const Counted& counted,
               const std::set<Day>& archived);

  // Call with the stored book after each read or write.
  void NoteStored(const TotalsBook& stored);

 private:
  LevelWatch watch_;
  Instant watched_at_;
  Closing closing_;
  std::optional<WallTime> began_;  // this term, or the API server's clock last leapt
  Duration clock_lead_{};          // of that clock over our own
  Duration routine_{};
  // The writer and revision of the book that has the watch's levels. The watch pauses until that write has ended.
  std::optional<std::pair<std::string, std::int64_t>> levels_in_;
};

}  // namespace nodeledger::history
