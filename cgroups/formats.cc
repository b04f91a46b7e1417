#include "cgroups/formats.h"

#include "support/text.h"

namespace nodeledger::cgroups {
namespace {

constexpr std::uint64_t kSmallestUnlimited = 1ULL << 62U;

// The rest of the line that starts with `key` and then a space or an equals sign.
std::optional<std::string_view> FindLine(std::string_view text, std::string_view key) {
  while (!text.empty()) {
    std::string_view line = TakeUntil(text, '\n');
    if (RemovePrefix(line, key) && (line.starts_with(' ') || line.starts_with('='))) return line.substr(1);
  }
  return std::nullopt;
}

std::string_view FindField(std::string_view line, std::string_view prefix) {
  while (!line.empty()) {
    if (std::string_view field = TakeUntil(line, ' '); RemovePrefix(field, prefix)) return field;
  }
  return "";
}

}  // namespace

std::optional<std::uint64_t> ParseCounter(std::string_view text) { return ParseNumber<std::uint64_t>(Trim(text)); }

std::optional<std::uint64_t> ParseKeyed(std::string_view text, std::string_view key) {
  const std::optional<std::string_view> value = FindLine(text, key);
  return value ? ParseCounter(*value) : std::nullopt;
}

std::optional<Duration> ToDuration(std::optional<std::uint64_t> count, Duration unit) {
  Duration::rep nanos = 0;
  if (!count || __builtin_mul_overflow(*count, unit.count(), &nanos)) return std::nullopt;
  return Duration(nanos);
}

std::vector<Duration> ParsePerCpu(std::string_view text) {
  std::vector<Duration> times;
  for (text = Trim(text); !text.empty();) {
    const std::optional<Duration> time = ToDuration(ParseCounter(TakeUntil(text, ' ')), Duration(1));
    if (!time) return {};
    times.push_back(*time);
  }
  return times;
}

std::optional<Limit> ParseCpuLimit(std::string_view quota, std::optional<std::uint64_t> period) {
  if (Trim(quota) == "max" || Trim(quota) == "-1") return Limit::Unlimited();
  const std::optional<std::uint64_t> amount = ParseCounter(quota);
  if (!amount || !period || *period == 0) return std::nullopt;
  return Limit(Quantity::Nanos(*amount * Quantity::kNanosPerUnit / *period));
}

std::optional<Limit> ParseMemoryLimit(std::string_view text) {
  const std::optional<std::uint64_t> bytes = ParseCounter(text);
  if (Trim(text) == "max" || bytes >= kSmallestUnlimited) return Limit::Unlimited();
  return bytes ? std::optional(Limit(Quantity::Bytes(*bytes))) : std::nullopt;
}

std::optional<std::map<int, std::uint64_t>> ParseNumaLine(std::string_view text, std::string_view key,
                                                          std::uint64_t unit) {
  std::map<int, std::uint64_t> by_zone;
  for (std::string_view line = FindLine(text, key).value_or(""); !line.empty();) {
    std::string_view field = TakeUntil(line, ' ');
    if (!RemovePrefix(field, "N")) continue;  // on cgroup v1, the line starts with the total
    const std::optional<int> zone = ParseNumber<int>(TakeUntil(field, '='));
    const std::optional<std::uint64_t> count = ParseCounter(field);
    if (!zone || !count || __builtin_mul_overflow(*count, unit, &by_zone[*zone])) return std::nullopt;
  }
  return by_zone.empty() ? std::nullopt : std::optional(std::move(by_zone));
}

std::optional<Stall> ParsePressure(std::string_view text) {
  const std::string_view line = FindLine(text, "some").value_or("");
  std::string_view hundredths = FindField(line, "avg10=");
  const auto whole = ParseNumber<std::uint16_t>(TakeUntil(hundredths, '.'));
  const auto fraction = hundredths.size() == 2 ? ParseNumber<std::uint16_t>(hundredths) : std::nullopt;
  const auto total = ToDuration(ParseCounter(FindField(line, "total=")), std::chrono::microseconds(1));
  if (!whole || !fraction || !total) return std::nullopt;
  return Stall{*whole * 100U + *fraction, *total};
}

std::optional<std::uint64_t> ParsePageSize(std::string_view text) {
  std::uint64_t unit = 1;
  for (const std::string_view suffix : {"KB", "MB", "GB"}) {
    unit *= 1024;
    if (!RemoveSuffix(text, suffix)) continue;
    const auto count = ParseNumber<std::uint32_t>(text);
    return count ? std::optional(*count * unit) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace nodeledger::cgroups
