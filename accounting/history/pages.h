#pragma once

#include <map>
#include <memory>
#include <vector>

#include "accounting/history/period.h"

namespace nodeledger::history {

// What all pages of one period have in common.
struct Heading {
  Period period;
  std::uint32_t edition = 0;       // a checksum of all rows, so that pages of two editions are never mixed
  std::chrono::seconds covered{};  // the part of the period for which an aggregator was counting, then or later
  std::vector<int> days;           // for a month, the days of the month that are in it

  bool operator==(const Heading&) const = default;
};

// The rows of one period. They stay compressed, because a large cluster's rows would take ten times the memory.
struct Pages {
  Heading heading;
  std::vector<std::string> packed;  // at least one
};

// The days that are not yet in the archive. They are stored with the totals, and so always agree with them.
struct OpenDays {
  std::optional<Day> closed_before;  // earlier days no longer change; empty before the first write
  WallTime covered_until;
  std::map<Day, std::shared_ptr<const Pages>> days;
};

}  // namespace nodeledger::history
