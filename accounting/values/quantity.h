#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/result.h"

namespace nodeledger {

__extension__ using Int128 = __int128;

class QuantityOverflow : public std::overflow_error {
 public:
  QuantityOverflow() : std::overflow_error("a sum of quantities is beyond 1.7e29") {}
};

// A Kubernetes resource amount, exact to 10^-9 within about ±1.7e29.
// Arithmetic beyond that range throws QuantityOverflow. Comparisons ignore the format.
// The class is packed because the aggregator holds millions of quantities, and alignment would double their size.
class __attribute__((packed)) Quantity {
 public:
  enum class Format : std::uint8_t { kDecimal, kBinary, kExponent };

  static constexpr Int128 kNanosPerUnit = 1'000'000'000;
  static constexpr Int128 kNanosPerMilli = 1'000'000;

  constexpr Quantity() = default;

  // Accepts what the API server accepts, rounded and capped as it does. Fails on values out of range.
  static Result<Quantity> Parse(std::string_view text);

  static constexpr Quantity Nanos(Int128 nanos, Format format = Format::kDecimal) { return {nanos, format}; }
  static constexpr Quantity Millis(std::int64_t millis) { return Nanos(millis * kNanosPerMilli); }
  static constexpr Quantity Units(std::int64_t units) { return Nanos(units * kNanosPerUnit); }
  static constexpr Quantity Count(std::size_t count) { return Nanos(count * kNanosPerUnit); }
  static constexpr Quantity Bytes(std::uint64_t bytes) { return Nanos(bytes * kNanosPerUnit, Format::kBinary); }

  [[nodiscard]] constexpr Int128 nanos() const { return nanos_; }
  [[nodiscard]] constexpr Format format() const { return format_; }
  [[nodiscard]] constexpr bool IsZero() const { return nanos_ == 0; }
  [[nodiscard]] constexpr bool IsNegative() const { return nanos_ < 0; }
  [[nodiscard]] constexpr bool IsWhole() const { return nanos_ % kNanosPerUnit == 0; }
  [[nodiscard]] constexpr Quantity In(Format format) const { return {nanos_, format}; }

  // How many `step`s it takes to cover this amount, rounded away from zero. `step` is positive.
  [[nodiscard]] Int128 StepsOf(Quantity step) const;
  [[nodiscard]] Quantity RoundedUpTo(Quantity step) const;

  // The canonical form. Parse() reads it back to the same value, except that it caps binary amounts at 2^63-1.
  [[nodiscard]] std::string ToString() const;

  // A sum has the format of its first non-zero term.
  Quantity& operator+=(Quantity other);
  Quantity& operator-=(Quantity other);
  friend Quantity operator+(Quantity a, Quantity b) { return a += b; }
  friend Quantity operator-(Quantity a, Quantity b) { return a -= b; }
  Quantity operator*(Int128 factor) const;

  constexpr bool operator==(const Quantity& other) const { return nanos_ == other.nanos_; }
  constexpr std::strong_ordering operator<=>(const Quantity& other) const { return nanos_ <=> other.nanos_; }

 private:
  constexpr Quantity(Int128 nanos, Format format) : nanos_(nanos), format_(format) {}

  Int128 nanos_ = 0;
  Format format_ = Format::kDecimal;
};

// a - b, or zero where that would be negative.
Quantity Remainder(Quantity a, Quantity b);

// Empty if either term is empty, or if the sum is out of range.
std::optional<Quantity> Sum(const std::optional<Quantity>& a, const std::optional<Quantity>& b);

// For running totals, which must not throw: an amount that would take `sum` out of range is left out.
inline void AddUnlessOutOfRange(Quantity& sum, Quantity amount) { sum = Sum(sum, amount).value_or(sum); }

// For what is taken of a supply. A sum out of range becomes its larger term, which still leaves no room.
inline void AddOrKeepLarger(Quantity& sum, Quantity amount) { sum = Sum(sum, amount).value_or(std::max(sum, amount)); }

// Unlike Sum, it passes over an unknown amount. `sum` stays empty until one is known.
template <typename T>
void AddIfKnown(std::optional<T>& sum, const std::optional<T>& amount) {
  if (amount) sum = sum.value_or(T()) + *amount;
}

// An upper bound: an amount, or unlimited. Unlimited is a state of its own, never a large number.
class Limit {
 public:
  explicit constexpr Limit(Quantity amount) : amount_(amount) {}
  static constexpr Limit Unlimited() { return {}; }

  // Empty when unlimited.
  [[nodiscard]] constexpr const std::optional<Quantity>& amount() const { return amount_; }

  bool operator==(const Limit&) const = default;
  bool operator<(const Limit& other) const { return amount_ && (!other.amount_ || *amount_ < *other.amount_); }

 private:
  constexpr Limit() = default;

  std::optional<Quantity> amount_;
};

}  // namespace nodeledger
