#pragma once

#include <algorithm>
#include <vector>

namespace nodeledger {

// For large items, each of which moves once. `key` is given a pointer to one.
template <typename Items, typename Key>
auto MoveSorted(Items& items, const Key& key) {
  using Item = typename Items::value_type;
  std::vector<Item*> order;
  order.reserve(items.size());
  for (Item& item : items) order.push_back(&item);
  std::ranges::sort(order, {}, key);
  std::vector<Item> sorted;
  sorted.reserve(order.size());
  for (Item* item : order) sorted.push_back(std::move(*item));
  return sorted;
}

}  // namespace nodeledger
