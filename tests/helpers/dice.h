#pragma once

#include <algorithm>
#include <random>

namespace nodeledger {

// Seeded chance, so that a failing case can be run again.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  // Both ends included.
  int Between(int least, int most) { return std::uniform_int_distribution(least, most)(engine_); }
  bool OneIn(int chances) { return Between(1, chances) == 1; }

  template <typename Items>
  void Shuffle(Items& items) {
    std::shuffle(items.begin(), items.end(), engine_);
  }

 private:
  std::mt19937 engine_;
};

}  // namespace nodeledger
