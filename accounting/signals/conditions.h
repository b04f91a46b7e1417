#pragma once

#include <array>

#include "accounting/signals/quota_use.h"

namespace nodeledger {

// In the order in which they name a quota's state.
enum Signal : std::uint8_t { kOverCeiling, kStale, kUnsound, kNearCeiling, kUnderused, kSignalCount };

struct SignalNames {
  const char* type;   // of the condition, and the reason while it holds
  const char* ended;  // the reason while it does not
  const char* state;
};
const SignalNames& NamesOf(Signal signal);

struct Condition {
  std::optional<bool> holds;  // empty until there is data to tell
  WallTime since;

  bool operator==(const Condition&) const = default;
};
using Conditions = std::array<Condition, kSignalCount>;

// Moves one quota's conditions, with hysteresis both in level and in time.
class ConditionTracker {
 public:
  // What `published` should become. A change must have been wanted in every call for `hold`, or a multiple of it.
  Conditions Next(const Conditions& published, const QuotaUse& use, Duration hold, Instant now, WallTime wall_time);

 private:
  struct Pending {
    std::optional<bool> holds;
    Instant since;
  };

  std::array<Pending, kSignalCount> pending_;
};

// The signals that began or ended, but for a NearCeiling that only gave way to OverCeiling.
std::vector<Signal> Transitions(const Conditions& before, const Conditions& after);

// The first signal that holds; else OK, or Unknown while it cannot tell whether the ceiling holds.
const char* StateOf(const Conditions& conditions);

// The figures behind a signal, in words.
std::string Explain(Signal signal, const QuotaUse& use);

// The resource that a one-line summary shows: CPU, unless memory alone has a ceiling or is in more trouble.
const char* SummaryResource(const QuotaUse& use);

}  // namespace nodeledger
