#include "accounting/values/apportion.h"

#include <algorithm>
#include <numeric>

namespace nodeledger {
namespace {

__extension__ using Unsigned128 = unsigned __int128;

struct Quotient {
  Int128 quotient;
  Int128 remainder;
};

Quotient MultiplyAndDivide(Int128 total, Int128 part, Int128 whole) {
  if (Int128 product = 0; !__builtin_mul_overflow(total, part, &product)) return {product / whole, product % whole};
  // Long multiplication by the bits of `total`, reducing as it goes so that nothing exceeds 2 × whole.
  Int128 quotient = 0;
  Unsigned128 remainder = 0;
  const auto reduce = [&] {
    if (remainder < static_cast<Unsigned128>(whole)) return;
    remainder -= whole;
    ++quotient;
  };
  for (int bit = 126; bit >= 0; --bit) {
    quotient *= 2;
    remainder *= 2;
    reduce();
    if (((total >> bit) & 1) != 0) remainder += part;
    reduce();
  }
  return {quotient, static_cast<Int128>(remainder)};
}

}  // namespace

Int128 Proportion(Int128 total, Int128 part, Int128 whole) { return MultiplyAndDivide(total, part, whole).quotient; }

std::vector<Int128> Apportion(Int128 total, const std::vector<Int128>& weights) {
  std::vector<Int128> parts(weights.size());
  Int128 whole = 0;
  for (const Int128 weight : weights) {
    if (__builtin_add_overflow(whole, weight, &whole)) throw QuantityOverflow();
  }
  if (whole == 0) return parts;

  std::vector<Int128> remainders(weights.size());
  Int128 left = total;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const Quotient share = MultiplyAndDivide(total, weights[i], whole);
    parts[i] = share.quotient;
    remainders[i] = share.remainder;
    left -= share.quotient;
  }
  std::vector<std::size_t> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) { return remainders[a] > remainders[b]; });
  for (auto next = order.begin(); left > 0; --left, ++next) ++parts[*next];
  return parts;
}

std::vector<Quantity> Apportion(Quantity total, Quantity step, const std::vector<Int128>& weights) {
  std::vector<Quantity> parts;
  for (const Int128 steps : Apportion(total.StepsOf(step), weights)) parts.push_back((step * steps).In(total.format()));
  return parts;
}

}  // namespace nodeledger
