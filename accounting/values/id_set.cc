#include "accounting/values/id_set.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <functional>
#include <iterator>
#include <stdexcept>

namespace nodeledger {
namespace {

constexpr int kWordBits = 64;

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
  IdSet set;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::string_view range = text.substr(start, text.find(',', start) - start);
    const std::size_t dash = range.find('-');
    const auto first = ParseId(range.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : ParseId(range.substr(dash + 1));
    if (!first || !last || *last < *first)
      return Failure{'"' + std::string(text) + "\" is not a list of ids like 0-3,8"};
    for (int word = *first / kWordBits; word <= *last / kWordBits; ++word) {
      const int from = std::max(*first - word * kWordBits, 0);
      const int to = std::min(*last - word * kWordBits, kWordBits - 1);
      set.Or(word, (~Word() << from) & (~Word() >> (kWordBits - 1 - to)));
    }
    start += range.size() + 1;
  }
  return set;
}

std::string IdSet::ToString() const {
  std::string text;
  for (auto next = begin(); next != end();) {
    const int first = *next;
    int last = first;
    while (++next != end() && *next == last + 1) ++last;
    if (!text.empty()) text += ',';
    text += std::to_string(first);
    if (last != first) text += '-' + std::to_string(last);
  }
  return text;
}

IdSet::Word IdSet::WordAt(std::size_t index) const {
  if (index < kLowWords) return low_[index];
  return index < Words() ? high_[index - kLowWords] : 0;
}

void IdSet::Or(std::size_t index, Word bits) {
  if (bits == 0) return;
  if (index >= Words()) high_.resize(index + 1 - kLowWords);
  (index < kLowWords ? low_[index] : high_[index - kLowWords]) |= bits;
}

IdSet::Iterator IdSet::From(int id) const {
  Word mask = ~Word() << (id % kWordBits);
  for (std::size_t index = id / kWordBits; index < Words(); ++index, mask = ~Word()) {
    if (const Word bits = WordAt(index) & mask; bits != 0)
      return {this, static_cast<int>(index) * kWordBits + std::countr_zero(bits)};
  }
  return end();
}

void IdSet::Insert(std::int64_t id) {
  if (id < 0 || id > kMaxId) throw std::out_of_range(std::to_string(id) + " is not a CPU or NUMA node number");
  Or(id / kWordBits, Word{1} << (id % kWordBits));
}

bool IdSet::Contains(std::int64_t id) const {
  return id >= 0 && (WordAt(id / kWordBits) >> (id % kWordBits) & 1U) != 0;
}

bool IdSet::Includes(const IdSet& other) const { return (other - *this).empty(); }

bool IdSet::Intersects(const IdSet& other) const { return !(*this & other).empty(); }

std::size_t IdSet::size() const {
  std::size_t count = 0;
  for (std::size_t index = 0; index < Words(); ++index) count += std::popcount(WordAt(index));
  return count;
}

template <typename Operation>
IdSet IdSet::Combine(const IdSet& other, Operation operation) const {
  IdSet result;
  // Start at the highest word, so that the result is resized only once.
  for (std::size_t index = std::max(Words(), other.Words()); index-- > 0;)
    result.Or(index, operation(WordAt(index), other.WordAt(index)));
  return result;
}

IdSet IdSet::operator|(const IdSet& other) const { return Combine(other, std::bit_or()); }

IdSet IdSet::operator&(const IdSet& other) const { return Combine(other, std::bit_and()); }

IdSet IdSet::operator-(const IdSet& other) const {
  return Combine(other, [](Word ours, Word theirs) { return ours & ~theirs; });
}

IdSet& IdSet::operator|=(const IdSet& other) {
  for (std::size_t index = other.Words(); index-- > 0;) Or(index, other.WordAt(index));
  return *this;
}

std::strong_ordering IdSet::operator<=>(const IdSet& other) const {
  return std::lexicographical_compare_three_way(begin(), end(), other.begin(), other.end());
}

}  // namespace nodeledger
