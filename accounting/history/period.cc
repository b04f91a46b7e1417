#include "accounting/history/period.h"

#include <algorithm>
#include <charconv>

namespace nodeledger::history {
namespace {

using std::chrono::year_month_day;

std::string TwoDigits(unsigned number) { return (number < 10 ? "0" : "") + std::to_string(number); }

// Zero if there are none.
unsigned DigitsAt(std::string_view text, std::size_t start, std::size_t count) {
  const std::string_view digits = text.substr(std::min(start, text.size()), count);
  unsigned number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

}  // namespace

Period Period::MonthOf(Day day) {
  const year_month_day date(day);
  return {date.year() / date.month() / 1, true};
}

std::optional<Period> Period::Parse(std::string_view text) {
  constexpr int kFirstYear = 1970;
  const bool is_month = text.size() == std::string_view("2027-01").size();
  const auto year = static_cast<int>(DigitsAt(text, 0, 4));
  const year_month_day date(std::chrono::year(year), std::chrono::month(DigitsAt(text, 5, 2)),
                            std::chrono::day(is_month ? 1 : DigitsAt(text, 8, 2)));
  if (year < kFirstYear || !date.ok()) return std::nullopt;
  const Period period(date, is_month);
  return period.ToString() == text ? std::optional(period) : std::nullopt;
}

Span Period::Days() const {
  return {first_, is_month_ ? Day(year_month_day(first_) + std::chrono::months(1)) : first_ + std::chrono::days(1)};
}

std::string Period::ToString() const {
  const year_month_day date(first_);
  return std::to_string(static_cast<int>(date.year())) + '-' + TwoDigits(static_cast<unsigned>(date.month())) +
         (is_month_ ? "" : '-' + TwoDigits(static_cast<unsigned>(date.day())));
}

}  // namespace nodeledger::history
