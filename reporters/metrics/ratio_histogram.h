#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace nodeledger {

// A histogram with ten buckets of width 0.1, and one more for ratios above 1.
struct RatioHistogram {
  static constexpr int kTenths = 10;

  std::array<std::uint64_t, kTenths + 1> counts{};
  double sum = 0;

  void Observe(double ratio) {
    ++counts.at(static_cast<std::size_t>(std::clamp<double>(std::ceil(ratio * kTenths) - 1, 0, kTenths)));
    sum += ratio;
  }
};

}  // namespace nodeledger
