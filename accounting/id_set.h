#pragma once

#include <compare>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "accounting/result.h"

namespace nodeledger {

// A set of the kernel's CPU or NUMA node numbers. Iterates in ascending order.
class IdSet {
 public:
  // Far above any kernel's NR_CPUS; it bounds what a corrupt range can make us allocate.
  static constexpr int kMaxId = 65535;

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
  [[nodiscard]] bool empty() const { return ids_.empty(); }
  [[nodiscard]] std::size_t size() const { return ids_.size(); }
  [[nodiscard]] auto begin() const { return ids_.begin(); }
  [[nodiscard]] auto end() const { return ids_.end(); }

  IdSet operator|(const IdSet& other) const;
  IdSet operator&(const IdSet& other) const;
  IdSet operator-(const IdSet& other) const;
  IdSet& operator|=(const IdSet& other);

  auto operator<=>(const IdSet&) const = default;

 private:
  std::vector<int> ids_;  // ascending, without repeats
};

using CpuSet = IdSet;
using ZoneSet = IdSet;

}  // namespace nodeledger
