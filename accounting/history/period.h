#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"

namespace nodeledger::history {

// In UTC, by the API server's clock.
using Day = std::chrono::sys_days;

inline Day DayOf(WallTime time) { return std::chrono::floor<std::chrono::days>(time); }

inline constexpr int kDaysKept = 35;
inline constexpr int kMonthsKept = 13;

// The days from `first` up to, but not including, `end`.
struct Span {
  Day first;
  Day end;

  [[nodiscard]] bool Contains(const Span& other) const { return first <= other.first && other.end <= end; }
};

// One day or one month.
class Period {
 public:
  Period() = default;
  static Period OfDay(Day day) { return {day, false}; }
  static Period MonthOf(Day day);
  // Reads what ToString writes. Empty for any other text, and for a year before 1970.
  static std::optional<Period> Parse(std::string_view text);

  [[nodiscard]] bool is_month() const { return is_month_; }
  [[nodiscard]] Day first() const { return first_; }
  [[nodiscard]] Span Days() const;
  // Such as "2027-01-31" or "2027-01".
  [[nodiscard]] std::string ToString() const;

  auto operator<=>(const Period&) const = default;

 private:
  Period(Day first, bool is_month) : first_(first), is_month_(is_month) {}

  Day first_;
  bool is_month_ = false;
};

}  // namespace nodeledger::history
