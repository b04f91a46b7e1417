#include "accounting/signals/change.h"

#include <algorithm>

namespace nodeledger {
namespace {

constexpr int kLargeOverSmall = 5;
constexpr int kSmallDivisor = 20;

Change Compare(const std::optional<Quantity>& before, const std::optional<Quantity>& after, Quantity noise) {
  if (!before || !after) return before == after ? Change::kNoise : Change::kLarge;
  const auto [low, high] = std::minmax(*before, *after);
  const Quantity small = std::max(noise, Quantity::Nanos(high.nanos() / kSmallDivisor));
  if (high - low <= small) return Change::kNoise;
  return high - low > small * kLargeOverSmall ? Change::kLarge : Change::kSmall;
}

}  // namespace

Change CpuChange(const std::optional<Quantity>& before, const std::optional<Quantity>& after) {
  return Compare(before, after, Quantity::Millis(10));
}

Change ChangeOf(const Use& before, const Use& after) {
  return std::max(CpuChange(before.cpu, after.cpu), Compare(before.memory, after.memory, Quantity::Bytes(8ULL << 20U)));
}

}  // namespace nodeledger
