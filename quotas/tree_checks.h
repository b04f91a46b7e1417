#pragma once

// What the systems whose quotas form a tree have in common.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "accounting/quota/tree.h"

namespace nodeledger {

// What some children declare together, by key. A sum is empty if it is out of range.
using KeySums = std::map<std::string, std::optional<Quantity>>;

inline void AddToSum(KeySums& sums, const std::string& key, const std::optional<Quantity>& amount) {
  if (const auto [sum, is_first] = sums.emplace(key, amount); !is_first) sum->second = Sum(sum->second, amount);
}

// Gives every node of a tree the `why_unsound` of one that has it. `nodes` is parallel to `quotas`. Nothing passes
// through `barrier`, so each of its children heads a tree of its own.
template <typename Node>
void SpreadUnsoundness(const std::vector<Quota>& quotas, std::vector<Node>& nodes,
                       std::optional<std::size_t> barrier = std::nullopt) {
  const std::vector<std::size_t> order = TopDownOrder(quotas);
  std::for_each(order.rbegin(), order.rend(), [&](std::size_t i) {
    const std::optional<std::size_t> parent = quotas[i].parent;
    if (parent && parent != barrier && !nodes[i].why_unsound.empty()) nodes[*parent].why_unsound = nodes[i].why_unsound;
  });
  for (const std::size_t i : order) {
    const std::optional<std::size_t> parent = quotas[i].parent;
    if (parent && parent != barrier) nodes[i].why_unsound = nodes[*parent].why_unsound;
  }
}

}  // namespace nodeledger
