#pragma once

#include "accounting/totals/book.h"

namespace nodeledger {

// What one aggregator process has added to the book, by account. These are its Prometheus counters: each batch is in
// the counters of one process only, so their increases can be summed over all processes.
class Counters {
 public:
  struct Counter {
    Quantity cpu;
    Quantity memory;
    Quantity requested_cpu;
    Quantity pinned_cpu;
    Instant created;
    std::uint64_t scrapes_before = 0;  // how often the process had been scraped when the counter was created
  };

  // Gives each account a counter, and drops the counters of those that have been gone for an hour.
  void Follow(const TotalsBook& book, Instant now, std::uint64_t scrapes);
  // Adds what `after` has more than `before`. Call Follow(after) first.
  void Add(const TotalsBook& before, const TotalsBook& after);

  [[nodiscard]] const std::map<std::string, Counter>& by_account() const { return by_account_; }

 private:
  std::map<std::string, Counter> by_account_;
};

// increase() misses whatever a counter holds when it is first scraped. So a new counter is shown as zero in its first
// two scrapes, which serves a pair of Prometheus servers, but for no longer than `longest`.
bool IsShownAsZero(const Counters::Counter& counter, std::uint64_t earlier_scrapes, Instant now, Duration longest);

}  // namespace nodeledger
