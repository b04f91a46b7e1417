#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"

namespace nodeledger {

// A set of the kernel's CPU or NUMA node numbers. Iterates in ascending order.
class IdSet {
 public:
  // Far above any kernel's NR_CPUS; it bounds what a corrupt range can make us allocate.
  static constexpr int kMaxId = 65535;

  class Iterator {
   public:
    // NOLINTBEGIN(readability-identifier-naming)
    using iterator_category = std::forward_iterator_tag;
    using value_type = int;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = int;
    // NOLINTEND(readability-identifier-naming)

    Iterator() = default;
    Iterator(const IdSet* set, int id) : set_(set), id_(id) {}

    int operator*() const { return id_; }
    Iterator& operator++() { return *this = set_->From(id_ + 1); }
    Iterator operator++(int) { return std::exchange(*this, set_->From(id_ + 1)); }  // NOLINT(cert-dcl21-cpp)
    bool operator==(const Iterator& other) const { return id_ == other.id_; }

   private:
    const IdSet* set_ = nullptr;
    int id_ = -1;
  };

  IdSet() = default;
  IdSet(std::initializer_list<int> ids);

  // Reads the kernel's list syntax, such as "0-3,8". Blank text is the empty set.
  static Result<IdSet> Parse(std::string_view text);
  [[nodiscard]] std::string ToString() const;

  // Throws std::out_of_range outside 0..kMaxId.
  void Insert(std::int64_t id);

  [[nodiscard]] bool Contains(std::int64_t id) const;
  [[nodiscard]] bool Includes(const IdSet& other) const;
  [[nodiscard]] bool Intersects(const IdSet& other) const;
  [[nodiscard]] bool empty() const { return high_.empty() && low_ == decltype(low_){}; }
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Iterator begin() const { return From(0); }
  [[nodiscard]] Iterator end() const { return {this, -1}; }

  IdSet operator|(const IdSet& other) const;
  IdSet operator&(const IdSet& other) const;
  IdSet operator-(const IdSet& other) const;
  IdSet& operator|=(const IdSet& other);

  // Compares the ascending lists of ids lexicographically.
  std::strong_ordering operator<=>(const IdSet& other) const;
  bool operator==(const IdSet&) const = default;

 private:
  using Word = std::uint64_t;
  static constexpr std::size_t kLowWords = 4;

  [[nodiscard]] std::size_t Words() const { return kLowWords + high_.size(); }
  [[nodiscard]] Word WordAt(std::size_t index) const;
  void Or(std::size_t index, Word bits);
  [[nodiscard]] Iterator From(int id) const;
  template <typename Operation>
  [[nodiscard]] IdSet Combine(const IdSet& other, Operation operation) const;

  // One bit for each id. Most machines fit in `low_`, and so need no heap allocation.
  std::array<Word, kLowWords> low_{};
  std::vector<Word> high_;  // its last word is never zero
};

using CpuSet = IdSet;
using ZoneSet = IdSet;

}  // namespace nodeledger
