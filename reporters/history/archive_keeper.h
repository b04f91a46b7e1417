#pragma once

#include <set>

#include "accounting/finding.h"
#include "accounting/history/pages.h"
#include "reporters/writing/write_queue.h"

namespace nodeledger::history {

// Copies closed days into UsageHistory objects, adds each finished month up, and deletes what is no longer kept.
// It only ever creates an object, and only with content that every leader would give it. So a step can be repeated or
// cut short, and nothing is counted twice or overwritten. Not thread-safe. Make a new keeper for each term as leader.
class ArchiveKeeper {
 public:
  // `queue` and `status` must outlive the keeper.
  ArchiveKeeper(WriteQueue& queue, WriteStatus& status, Duration interval)
      : queue_(queue), status_(status), interval_(interval) {}

  // `stored` must be from stored totals. Appends a finding for each object that cannot be used.
  void Reconcile(const OpenDays& stored, Instant now, Findings& findings);

  // The closed days that the totals no longer need to hold.
  [[nodiscard]] const std::set<Day>& archived() const { return archived_; }

 private:
  WriteQueue& queue_;
  WriteStatus& status_;
  const Duration interval_;
  std::optional<Day> tidied_before_;
  Instant tidied_at_;
  std::set<Day> archived_;
  Findings problems_;
};

}  // namespace nodeledger::history
