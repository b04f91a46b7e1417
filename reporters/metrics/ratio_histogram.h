#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace nodeledger {

// Counts ratios by tenths up to 1, and then all that are larger.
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
