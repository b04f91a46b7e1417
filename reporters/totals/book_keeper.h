#pragma once

#include <atomic>
#include <utility>

#include "accounting/signals/cluster_ledger.h"
#include "accounting/signals/pace.h"
#include "accounting/totals/counters.h"
#include "reporters/history/day_keeper.h"
#include "reporters/totals/book_wire.h"
#include "reporters/writing/write_queue.h"

namespace nodeledger {

// What an aggregator process keeps of the totals from one term as leader to the next.
struct BookMemory {
  std::string writer;                // unique to the process, and valid in an object's name
  std::size_t page_bytes = 400'000;  // roughly; etcd refuses an object of more than 1.5 MiB
  std::uint64_t attempts = 0;
  std::shared_ptr<const TotalsBook> book;  // the latest that it has seen stored; null before that
  std::shared_ptr<const Counters> counters = std::make_shared<Counters>();
  std::atomic<std::uint64_t> scrapes = 0;  // any thread may count one
};

// Counts the nodes' batches into the stored book. Not thread-safe. Make a new keeper for each term as leader.
class BookKeeper {
 public:
  // The arguments must outlive the keeper.
  BookKeeper(WriteQueue& queue, WriteStatus& status, BookMemory& memory, Duration interval)
      : queue_(queue), status_(status), memory_(memory), interval_(interval) {}

  // Offers a read or a write of the book, if one is due. While the list of quotas is not complete, batches wait for
  // ten intervals at most. The days in `archived` leave the book. It and `ledger` must last until the queue's round
  // ends.
  void Reconcile(const ClusterLedger& ledger, const NodeTracker& nodes, bool is_complete,
                 const std::set<history::Day>& archived, Findings& findings);

  // False until the first read in this term has ended, well or badly.
  [[nodiscard]] bool has_tried_to_read() const { return has_tried_to_read_; }
  // Only ever what is stored, so no figure from it is taken back. Null until it has been read in this term.
  [[nodiscard]] const TotalsBook* book() const { return has_read_ ? memory_.book.get() : nullptr; }
  // True once for each time that the stored book is found to have gone back.
  bool TakeSignOfRestore() { return std::exchange(has_seen_restore_, false); }

 private:
  void OfferRead(const ClusterSnapshot& cluster);
  void Take(StoredBook stored, Instant now);
  [[nodiscard]] bool HasUncounted(const NodeUsage& usage) const;
  void KeepOnlyUncounted(const ClusterSnapshot& cluster);
  history::DayKeeper::Counted CountUncounted(TotalsBook& book, const QuotaLedger& quotas);
  std::shared_ptr<const TotalsBook> NextBook(const ClusterLedger& ledger, const std::set<history::Day>& archived);

  WriteQueue& queue_;
  WriteStatus& status_;
  BookMemory& memory_;
  const Duration interval_;
  history::DayKeeper days_;
  bool has_tried_to_read_ = false;
  bool has_read_ = false;
  bool has_seen_restore_ = false;
  std::optional<StoredBook> stored_;  // empty if it has to be read again; its book is in `memory_`
  Instant written_at_;
  std::optional<Instant> incomplete_since_;
  // The last report of each node, for as long as it has batches to count. So they outlast their NodeUsage.
  std::map<std::string, std::shared_ptr<const NodeUsage>> uncounted_;
  std::map<std::string, std::string> unreadable_;  // why a node's latest batches cannot be read
};

}  // namespace nodeledger
