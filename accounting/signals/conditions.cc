#include "accounting/signals/conditions.h"

#include "accounting/values/apportion.h"

namespace nodeledger {
namespace {

// A signal begins when use crosses the first percentage, and ends when use crosses back over the second.
struct Band {
  int begins_percent;
  int ends_percent;

  [[nodiscard]] int For(const Condition& now) const { return now.holds == true ? ends_percent : begins_percent; }
};
constexpr Band kOver{105, 102};
constexpr Band kNear{90, 80};
constexpr Band kIdle{20, 40};

// Each signal's hold time, in multiples of `hold`. Stale waits longer because agents need a moment to report after an
// outage. Underused waits much longer because a short idle spell is not waste.
constexpr std::array<int, kSignalCount> kHoldMultiples = {1, 2, 1, 1, 25};

// About what an idle pod uses. Use up to this amount is never near or over a ceiling, and a reservation under ten times
// this amount is never Underused.
constexpr Quantity kIdleCpu = Quantity::Millis(10);
constexpr Quantity kIdleMemory = Quantity::Bytes(8ULL << 20U);

bool IsAbove(const Load& load, int percent, Quantity idle) {
  return load.ceiling && load.used > idle && load.used->nanos() * 100 / percent > load.ceiling->nanos();
}

bool IsAbove(const QuotaUse& use, int percent) {
  return IsAbove(use.cpu, percent, kIdleCpu) || IsAbove(use.memory, percent, kIdleMemory);
}

bool IsIdle(const Load& load, int percent, Quantity idle) {
  return load.IsUnderQuota() && load.used && load.reserved >= idle * 10 &&
         load.used->nanos() * 100 / percent < load.reserved.nanos();
}

// Whether each signal should hold now, before any hold time. Empty where the data is not enough to decide.
std::array<std::optional<bool>, kSignalCount> Wanted(const Conditions& now, const QuotaUse& use) {
  std::array<std::optional<bool>, kSignalCount> wanted;
  wanted[kStale] = use.stale_nodes > 0;
  wanted[kUnsound] = !use.unsound.empty();
  if (use.is_idle_by_design) wanted[kUnderused] = false;
  const auto is_unknown = [](const Load& load) { return load.IsUnderQuota() && !load.used; };
  if (use.is_unreadable || is_unknown(use.cpu) || is_unknown(use.memory)) return wanted;
  const bool is_over = IsAbove(use, kOver.For(now[kOverCeiling]));
  wanted[kOverCeiling] = is_over;
  wanted[kNearCeiling] = !is_over && now[kOverCeiling].holds != true && IsAbove(use, kNear.For(now[kNearCeiling]));
  if (use.stale_nodes > 0 || use.is_idle_by_design) return wanted;
  const int percent = kIdle.For(now[kUnderused]);
  wanted[kUnderused] = IsIdle(use.cpu, percent, kIdleCpu) || IsIdle(use.memory, percent, kIdleMemory);
  return wanted;
}

std::string AgainstCeiling(const char* resource, const Load& load) {
  if (!load.used) return std::string("its use of ") + resource + " is unknown";
  const std::string uses = std::string(resource) + " use is " + load.used->ToString();
  if (!load.ceiling) return uses + ", without a ceiling";
  const std::string share = load.Percent() ? std::to_string(*load.Percent()) + "% of" : "against";
  return uses + ", " + share + " the " + load.ceiling->ToString() + " that " + load.bound_by + " allows";
}

std::string AgainstReserved(const char* resource, const Load& load) {
  return std::string(resource) + " use is " + (load.used ? load.used->ToString() : "unknown") + " of " +
         load.reserved.ToString() + " reserved";
}

}  // namespace

const SignalNames& NamesOf(Signal signal) {
  static constexpr std::array<SignalNames, kSignalCount> kNames = {{{"OverCeiling", "WithinCeiling", "Over"},
                                                                    {"Stale", "Fresh", "Stale"},
                                                                    {"Unsound", "Sound", "Unsound"},
                                                                    {"NearCeiling", "NotNearCeiling", "Near"},
                                                                    {"Underused", "NotUnderused", "Underused"}}};
  return kNames.at(signal);
}

Conditions ConditionTracker::Next(const Conditions& published, const QuotaUse& use, Duration hold, Instant now,
                                  WallTime wall_time) {
  Conditions next = published;
  const auto wanted = Wanted(published, use);
  for (std::size_t i = 0; i < next.size(); ++i) {
    Condition& condition = next.at(i);
    Pending& pending = pending_.at(i);
    if (pending.holds != wanted.at(i)) pending = {wanted.at(i), now};
    if (condition.since == WallTime()) condition.since = wall_time;
    if (!pending.holds || pending.holds == condition.holds) continue;
    const bool is_first_all_clear = !condition.holds && pending.holds == false;
    const bool is_excused = i == kUnderused && use.is_idle_by_design;
    if (is_first_all_clear || is_excused || now - pending.since >= hold * kHoldMultiples.at(i))
      condition = {pending.holds, wall_time};
  }
  return next;
}

std::vector<Signal> Transitions(const Conditions& before, const Conditions& after) {
  std::vector<Signal> moved;
  for (std::uint8_t i = 0; i < kSignalCount; ++i) {
    const bool gave_way = i == kNearCeiling && after[kOverCeiling].holds == true;
    if (before.at(i).holds.value_or(false) != after.at(i).holds.value_or(false) && !gave_way)
      moved.push_back(Signal{i});
  }
  return moved;
}

const char* StateOf(const Conditions& conditions) {
  for (std::uint8_t i = 0; i < kSignalCount; ++i) {
    if (conditions.at(i).holds == true) return NamesOf(Signal{i}).state;
  }
  return conditions[kOverCeiling].holds.has_value() ? "OK" : "Unknown";
}

const char* SummaryResource(const QuotaUse& use, const Conditions& conditions) {
  if (!use.memory.IsUnderQuota()) return kCpu;
  if (!use.cpu.IsUnderQuota()) return kMemory;
  for (const int percent : {kOver.ends_percent, kNear.ends_percent}) {
    if (IsAbove(use.cpu, percent, kIdleCpu)) return kCpu;
    if (IsAbove(use.memory, percent, kIdleMemory)) return kMemory;
  }
  if (conditions[kUnderused].holds == true) {
    for (const int percent : {kIdle.begins_percent, kIdle.ends_percent}) {
      if (IsIdle(use.cpu, percent, kIdleCpu)) return kCpu;
      if (IsIdle(use.memory, percent, kIdleMemory)) return kMemory;
    }
  }
  return use.cpu.ceiling || !use.memory.ceiling ? kCpu : kMemory;
}

std::string Explain(Signal signal, const QuotaUse& use) {
  if (signal == kUnsound) return use.unsound.empty() ? "no error is found in this quota" : use.unsound;
  if (signal == kUnderused && use.is_idle_by_design) return "it is idle by design";
  if (signal == kUnderused) return AgainstReserved(kCpu, use.cpu) + "; " + AgainstReserved(kMemory, use.memory);
  if (signal == kStale) {
    return std::to_string(use.stale_nodes) + " of the " + std::to_string(use.stale_nodes + use.fresh_nodes) +
           " nodes that run its pods do not report";
  }
  return std::string_view(SummaryResource(use, {})) == kCpu ? AgainstCeiling(kCpu, use.cpu)
                                                            : AgainstCeiling(kMemory, use.memory);
}

}  // namespace nodeledger
