#pragma once

#include <array>

#include "accounting/signals/quota_use.h"

namespace nodeledger {

// In order of priority: the first signal that holds gives the quota's state.
enum Signal : std::uint8_t { kOverCeiling, kStale, kUnsound, kNearCeiling, kUnderused, kSignalCount };

struct SignalNames {
  const char* type;   // the condition's type, and its reason while it is True
  const char* ended;  // the reason while it is False
  const char* state;
};
const SignalNames& NamesOf(Signal signal);

struct Condition {
  std::optional<bool> holds;  // empty until there is enough data to decide
  WallTime since;

  bool operator==(const Condition&) const = default;
};
using Conditions = std::array<Condition, kSignalCount>;

// Updates one quota's conditions. Separate on and off thresholds and a hold time keep them from flapping.
class ConditionTracker {
 public:
  // Returns the conditions that should replace `published`. A condition changes only after every call has asked for
  // that change for `hold`, or for a multiple of `hold` that depends on the signal.
  Conditions Next(const Conditions& published, const QuotaUse& use, Duration hold, Instant now, WallTime wall_time);

 private:
  struct Pending {
    std::optional<bool> holds;
    Instant since;
  };

  std::array<Pending, kSignalCount> pending_;
};

// The signals that began or ended. Omits NearCeiling if it ended only because OverCeiling holds.
std::vector<Signal> Transitions(const Conditions& before, const Conditions& after);

// The state of the first signal that holds. If none holds, "OK", or "Unknown" while OverCeiling is undecided.
const char* StateOf(const Conditions& conditions);

// The figures behind a signal, in words.
std::string Explain(Signal signal, const QuotaUse& use);

// The resource that a one-line summary shows: the one that causes the state. Otherwise it is CPU, unless only memory
// has a ceiling.
const char* SummaryResource(const QuotaUse& use, const Conditions& conditions);

}  // namespace nodeledger
