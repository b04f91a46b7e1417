#include "accounting/values/shared_map.h"

#include <gtest/gtest.h>

#include <array>

#include "helpers/dice.h"

namespace nodeledger {
namespace {

TEST(SharedMap, BehavesLikeAPlainMapUnderRandomCopiesAndWrites) {
  Dice dice(1);
  std::array<SharedMap<int>, 4> shared;
  std::array<std::map<std::string, int>, 4> plain;
  for (int step = 0; step < 2000; ++step) {
    const std::size_t target = dice.Between(0, 3);
    const std::size_t other = dice.Between(0, 3);
    if (dice.OneIn(2)) {
      shared.at(target) = shared.at(other);
      plain.at(target) = plain.at(other);
    } else {
      const std::string name = std::to_string(dice.Between(0, 7));
      shared.at(target)[name] = plain.at(target)[name] = step % 3;
    }
    for (std::size_t i = 0; i < shared.size(); ++i) {
      ASSERT_TRUE(std::ranges::equal(shared.at(i), plain.at(i))) << "step " << step;
      ASSERT_EQ(shared.at(i).empty(), plain.at(i).empty());
      ASSERT_EQ(shared.at(i) == shared.at(other), plain.at(i) == plain.at(other));
    }
  }
}

}  // namespace
}  // namespace nodeledger
