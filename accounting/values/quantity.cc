#include "accounting/values/quantity.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <limits>

namespace nodeledger {
namespace {

using Format = Quantity::Format;

constexpr int kNanoExponent = -9;
constexpr std::array<std::string_view, 10> kDecimalSuffixes = {"n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
constexpr std::array<std::string_view, 7> kBinarySuffixes = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
constexpr Int128 kBinaryCap = std::numeric_limits<std::int64_t>::max() * Quantity::kNanosPerUnit;

struct Suffix {
  Format format;
  std::int64_t power;  // of 1024 for the binary format, else of ten
};

// The API server trims these spaces. Tabs and newlines reach its parser JSON-escaped, so it refuses them.
constexpr std::array<std::string_view, 20> kSpaces = {
    " ",      "\u0085", "\u00a0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005",
    "\u2006", "\u2007", "\u2008", "\u2009", "\u200a", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000"};

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

std::string_view TrimSpaces(std::string_view text) {
  const auto is_plain = [](char c) { return c > ' ' && c < '\x7f'; };
  for (std::size_t size = 0;
       size != text.size() && !text.empty() && !(is_plain(text.front()) && is_plain(text.back()));) {
    size = text.size();
    for (const std::string_view space : kSpaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(0, std::ranges::find_if_not(text, IsDigit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

bool Take(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

std::optional<Suffix> ParseSuffix(std::string_view text) {
  if (const auto* it = std::ranges::find(kDecimalSuffixes, text); it != kDecimalSuffixes.end()) {
    return Suffix{Format::kDecimal, kNanoExponent + 3 * (it - kDecimalSuffixes.begin())};
  }
  if (const auto* it = std::ranges::find(kBinarySuffixes, text); it != kBinarySuffixes.end()) {
    return Suffix{Format::kBinary, it - kBinarySuffixes.begin()};
  }
  if (!Take(text, 'e') && !Take(text, 'E')) return std::nullopt;
  if (Take(text, '+') && text.starts_with('-')) return std::nullopt;
  std::int64_t exponent = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), exponent);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return Suffix{Format::kExponent, static_cast<std::int32_t>(exponent)};  // as the API server truncates it
}

// "; did you mean ...?" for the slips people make: 10GB, 1ki, "1 Gi".
std::string Suggestion(std::string_view number, std::string_view suffix) {
  suffix = TrimSpaces(suffix);
  if (suffix.empty() || suffix.size() > 3) return "";
  const auto letter = static_cast<char>(std::toupper(static_cast<unsigned char>(suffix.front())));
  if (std::string_view("KMGTP").find(letter) == std::string_view::npos) return "";
  const std::string binary = std::string(number) + letter + 'i';
  if (suffix.size() > 1 && (suffix[1] == 'i' || suffix[1] == 'I')) return "; did you mean " + binary + "?";
  return "; did you mean " + binary + " or " + std::string(number) + (letter == 'K' ? 'k' : letter) + "?";
}

void MultiplyBy1024(std::string& digits) {
  int carry = 0;
  std::for_each(digits.rbegin(), digits.rend(), [&carry](char& digit) {
    carry += (digit - '0') * 1024;
    digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  });
  digits.insert(0, std::to_string(carry));
}

// digits × 10^exponent, rounded up. Empty if that needs more than 127 bits.
std::optional<Int128> Scale(std::string_view digits, std::int64_t exponent) {
  const auto dropped = std::min(digits.size(), static_cast<std::size_t>(std::max<std::int64_t>(-exponent, 0)));
  const bool inexact = digits.find_first_not_of('0', digits.size() - dropped) != std::string_view::npos;
  digits.remove_suffix(dropped);
  Int128 value = 0;
  for (const char digit : digits) {
    if (__builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, digit - '0', &value)) return {};
  }
  for (; exponent > 0 && value != 0; --exponent) {
    if (__builtin_mul_overflow(value, 10, &value)) return {};
  }
  if (inexact && __builtin_add_overflow(value, 1, &value)) return {};
  return value;
}

std::string Digits(Int128 value) {
  std::string text;
  const bool negative = value < 0;
  do {
    const auto digit = static_cast<int>(value % 10);
    text += static_cast<char>('0' + (negative ? -digit : digit));
    value /= 10;
  } while (value != 0);
  if (negative) text += '-';
  std::ranges::reverse(text);
  return text;
}

}  // namespace

Result<Quantity> Quantity::Parse(std::string_view text) {
  const auto refuse = [text](const std::string& why) { return Failure{'"' + std::string(text) + "\" " + why}; };
  const std::string_view trimmed = TrimSpaces(text);
  std::string_view rest = trimmed;
  const bool negative = Take(rest, '-');
  if (!negative) Take(rest, '+');
  std::string digits(TakeDigits(rest));
  const std::string_view fraction = Take(rest, '.') ? TakeDigits(rest) : "";
  digits += fraction;

  const std::optional<Suffix> suffix = ParseSuffix(rest);
  if (!suffix || trimmed.empty()) {
    const std::string_view number = trimmed.substr(0, trimmed.size() - rest.size());
    return refuse("is not a quantity" + (digits.empty() ? "" : Suggestion(number, rest)));
  }
  const bool binary = suffix->format == Format::kBinary;
  // The API server reads a suffix without digits as zero, but only for suffixes on its parser's fast path.
  if (digits.empty() && (binary ? suffix->power > 4 : suffix->power < kNanoExponent))
    return refuse("is not a quantity");

  for (int i = 0; binary && i < suffix->power; ++i) MultiplyBy1024(digits);
  std::optional<Int128> nanos = Scale(digits, (binary ? 0 : suffix->power) - std::ssize(fraction) - kNanoExponent);
  if (binary) nanos = std::min(nanos.value_or(kBinaryCap), kBinaryCap);
  if (!nanos) return refuse("is out of range: quantities end at 1.7e29");
  return Quantity(negative ? -*nanos : *nanos, suffix->format);
}

Int128 Quantity::StepsOf(Quantity step) const {
  const Int128 steps = nanos_ / step.nanos_;
  if (steps * step.nanos_ == nanos_) return steps;
  return IsNegative() ? steps - 1 : steps + 1;
}

Quantity Quantity::RoundedUpTo(Quantity step) const { return (step * StepsOf(step)).In(format_); }

std::string Quantity::ToString() const {
  if (IsZero()) return "0";
  if (Int128 units = nanos_ / kNanosPerUnit;
      format_ == Format::kBinary && IsWhole() && (units >= 1024 || units <= -1024)) {
    std::size_t power = 0;
    for (; units % 1024 == 0 && power + 1 < kBinarySuffixes.size(); ++power) units /= 1024;
    return Digits(units).append(kBinarySuffixes.at(power));
  }
  Int128 mantissa = nanos_;
  std::size_t thousands = 0;
  for (; mantissa % 1000 == 0; ++thousands) mantissa /= 1000;
  const int exponent = kNanoExponent + 3 * static_cast<int>(thousands);
  if (exponent != 0 && (format_ == Format::kExponent || thousands >= kDecimalSuffixes.size())) {
    return Digits(mantissa) + 'e' + std::to_string(exponent);
  }
  return Digits(mantissa).append(kDecimalSuffixes.at(thousands));
}

Quantity& Quantity::operator+=(Quantity other) {
  Int128 sum = 0;
  if (__builtin_add_overflow(nanos_, other.nanos_, &sum)) throw QuantityOverflow();
  return *this = {sum, IsZero() ? other.format_ : format_};
}

Quantity& Quantity::operator-=(Quantity other) {
  Int128 difference = 0;
  if (__builtin_sub_overflow(nanos_, other.nanos_, &difference)) throw QuantityOverflow();
  return *this = {difference, IsZero() ? other.format_ : format_};
}

Quantity Quantity::operator*(Int128 factor) const {
  Int128 product = 0;
  if (__builtin_mul_overflow(nanos_, factor, &product)) throw QuantityOverflow();
  return {product, format_};
}

std::optional<Quantity> Sum(const std::optional<Quantity>& a, const std::optional<Quantity>& b) {
  Int128 sum = 0;
  if (!a || !b || __builtin_add_overflow(a->nanos(), b->nanos(), &sum)) return std::nullopt;
  return *a + *b;
}

Quantity Remainder(Quantity a, Quantity b) { return a > b ? a - b : Quantity().In(a.format()); }

}  // namespace nodeledger
