#pragma once

#include <map>
#include <optional>

#include "accounting/time.h"
#include "reporters/ratio_histogram.h"
#include "reporters/write_status.h"

namespace nodeledger {

// What caused a scan.
enum class Trigger { kTimer, kEvent };

// Its `problem` is empty while the object shows our figures.
struct PublishStatus : WriteStatus {
  struct Writes {
    std::uint64_t creates = 0;
    std::uint64_t updates = 0;
    Duration last_took{};
  };

  PublishStatus() : WriteStatus{"nothing is published yet"} {}

  std::map<Trigger, Writes> by_trigger;
  std::uint64_t patch_failures = 0;
  RatioHistogram patch_sizes;
  std::optional<std::size_t> shadow_differences;
};

}  // namespace nodeledger
