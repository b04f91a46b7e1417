#include "accounting/id_set.h"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <stdexcept>

namespace nodeledger {
namespace {

std::optional<int> ParseId(std::string_view text) {
  int id = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), id);
  if (error != std::errc() || end != text.end() || text.starts_with('-') || id > IdSet::kMaxId) return std::nullopt;
  return id;
}

}  // namespace

IdSet::IdSet(std::initializer_list<int> ids) {
  for (const int id : ids) Insert(id);
}

Result<IdSet> IdSet::Parse(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \n") + 1);
  std::vector<std::pair<int, int>> ranges;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::string_view range = text.substr(start, text.find(',', start) - start);
    const std::size_t dash = range.find('-');
    const auto first = ParseId(range.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : ParseId(range.substr(dash + 1));
    if (!first || !last || *last < *first)
      return Failure{'"' + std::string(text) + "\" is not a list of ids like 0-3,8"};
    ranges.emplace_back(*first, *last);
    start += range.size() + 1;
  }
  std::ranges::sort(ranges);
  IdSet set;
  for (const auto& [first, last] : ranges) {
    for (int id = set.empty() ? first : std::max(first, set.ids_.back() + 1); id <= last; ++id) set.ids_.push_back(id);
  }
  return set;
}

std::string IdSet::ToString() const {
  std::string text;
  for (auto first = begin(); first != end();) {
    auto last = first;
    while (last + 1 != end() && *(last + 1) == *last + 1) ++last;
    if (!text.empty()) text += ',';
    text += std::to_string(*first);
    if (last != first) text += '-' + std::to_string(*last);
    first = last + 1;
  }
  return text;
}

void IdSet::Insert(std::int64_t id) {
  if (id < 0 || id > kMaxId) throw std::out_of_range(std::to_string(id) + " is not a CPU or NUMA node number");
  const auto place = std::ranges::lower_bound(ids_, id);
  if (place == ids_.end() || *place != id) ids_.insert(place, static_cast<int>(id));
}

bool IdSet::Contains(std::int64_t id) const { return std::ranges::binary_search(ids_, id); }

bool IdSet::Includes(const IdSet& other) const {
  return std::ranges::all_of(other, [this](int id) { return Contains(id); });
}

bool IdSet::Intersects(const IdSet& other) const {
  return std::ranges::any_of(other, [this](int id) { return Contains(id); });
}

IdSet IdSet::operator|(const IdSet& other) const {
  IdSet result;
  std::ranges::set_union(ids_, other.ids_, std::back_inserter(result.ids_));
  return result;
}

IdSet IdSet::operator&(const IdSet& other) const {
  IdSet result;
  std::ranges::set_intersection(ids_, other.ids_, std::back_inserter(result.ids_));
  return result;
}

IdSet IdSet::operator-(const IdSet& other) const {
  IdSet result;
  std::ranges::set_difference(ids_, other.ids_, std::back_inserter(result.ids_));
  return result;
}

IdSet& IdSet::operator|=(const IdSet& other) {
  if (!other.empty()) *this = *this | other;
  return *this;
}

}  // namespace nodeledger
