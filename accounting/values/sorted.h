#pragma once

#include <algorithm>
#include <vector>

namespace nodeledger {

// Moves `items` into a sorted vector. Sorts pointers, so that each large item moves only once.
// `key` is called with a pointer to an item.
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
