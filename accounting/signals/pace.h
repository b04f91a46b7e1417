#pragma once

// How the routine writes slow down in a large cluster, so that their total rate stays the same.

#include <algorithm>

#include "base/time.h"

namespace nodeledger {

inline constexpr std::size_t kMostNodesAtFullPace = 500;

struct Pace {
  Duration interval{};  // --report-interval
  Duration routine{};   // at least `interval`

  static Pace For(Duration interval, std::size_t nodes) {
    const auto stretched =
        interval * static_cast<int>(std::max(nodes, kMostNodesAtFullPace)) / static_cast<int>(kMostNodesAtFullPace);
    return {interval, std::clamp<Duration>(stretched, interval, std::max<Duration>(interval, kSlowest))};
  }

  [[nodiscard]] bool IsStretched() const { return routine > interval; }

  static constexpr std::chrono::minutes kSlowest{20};
};

}  // namespace nodeledger
