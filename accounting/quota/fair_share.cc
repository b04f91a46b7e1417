#include "accounting/quota/fair_share.h"

#include <algorithm>

#include "accounting/values/apportion.h"

namespace nodeledger {

void ScaleMins(Int128 total, std::vector<Claim>& claims) {
  Int128 sum = 0;
  for (const Claim& claim : claims) {
    if (__builtin_add_overflow(sum, claim.min, &sum)) throw QuantityOverflow();
  }
  if (sum <= total || sum == 0) return;
  for (Claim& claim : claims) claim.min = Proportion(std::max<Int128>(total, 0), claim.min, sum);
}

std::vector<Int128> ShareOut(Int128 total, const std::vector<Claim>& claims) {
  std::vector<Int128> shares;
  std::vector<std::size_t> hungry;
  Int128 pool = total;
  for (const Claim& claim : claims) {
    if (claim.demand > claim.min && claim.weight > 0) hungry.push_back(shares.size());
    shares.push_back(claim.lends ? std::min(claim.demand, claim.min) : claim.min);
    pool -= shares.back();
  }
  while (pool > 0 && !hungry.empty()) {
    std::vector<Int128> weights;
    weights.reserve(hungry.size());
    for (const std::size_t i : hungry) weights.push_back(claims[i].weight);
    const std::vector<Int128> parts = Apportion(pool, weights);
    for (std::size_t k = 0; k < hungry.size(); ++k) {
      const Int128 taken = std::min(parts[k], claims[hungry[k]].demand - shares[hungry[k]]);
      shares[hungry[k]] += taken;
      pool -= taken;
    }
    std::erase_if(hungry, [&](std::size_t i) { return shares[i] == claims[i].demand; });
  }
  return shares;
}

}  // namespace nodeledger
