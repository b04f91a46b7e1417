#pragma once

#include <map>
#include <optional>

#include "base/time.h"
#include "reporters/metrics/ratio_histogram.h"
#include "reporters/publishing/write_status.h"

namespace nodeledger {

// What caused a scan.
enum class Trigger { kTimer, kEvent };

// Why there is something new to publish.
struct PublishReason {
  const char* text = "";  // for the log
  Trigger trigger = Trigger::kTimer;
};

// `health` is ok while the stored object shows our figures.
struct PublishStatus : WriteStatus {
  struct Writes {
    std::uint64_t creates = 0;
    std::uint64_t updates = 0;
    Duration last_took{};
  };

  PublishStatus() : WriteStatus{Failure{"nothing is published yet"}} {}

  std::map<Trigger, Writes> by_trigger;
  std::uint64_t patch_failures = 0;
  RatioHistogram patch_sizes;
  std::optional<std::size_t> shadow_differences;
};

}  // namespace nodeledger
