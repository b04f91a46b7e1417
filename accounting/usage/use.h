#pragma once

#include <optional>

#include "accounting/values/quantity.h"

namespace nodeledger {

// Empty unless both are known.
template <typename T>
std::optional<T> Sum(const std::optional<T>& a, const std::optional<T>& b) {
  return a && b ? std::optional<T>(*a + *b) : std::nullopt;
}

struct Use {
  std::optional<Quantity> cpu;     // in CPUs, over the window
  std::optional<Quantity> memory;  // the working set at the end of the window

  bool operator==(const Use&) const = default;
  Use operator+(const Use& other) const { return {Sum(cpu, other.cpu), Sum(memory, other.memory)}; }
  static Use Zero() { return {Quantity(), Quantity::Bytes(0)}; }
};

}  // namespace nodeledger
