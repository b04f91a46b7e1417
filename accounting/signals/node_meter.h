#pragma once

#include <map>

#include "accounting/ledger.h"
#include "accounting/signals/node_report.h"

namespace nodeledger {

// Turns one Ledger after another into readings, and adds up what each pod consumes.
class NodeMeter {
 public:
  // False, and does nothing, unless the Ledger knows its pods and has a window with rates that is new to the meter.
  bool Observe(const Ledger& ledger);

  // By UID. A pod that has ended stays, with its final counters, until a call of ForgetEnded names it.
  [[nodiscard]] std::vector<PodReading> Readings() const;
  void ForgetEnded(const NodeReport& delivered);

 private:
  struct Metered {
    PodReading reading;
    std::optional<Duration> cpu_time;
    Instant seen;
  };

  void Advance(const PodEntry& entry, Instant now, Duration window);

  std::map<std::string, Metered> pods_;
  Instant last_pass_;
};

}  // namespace nodeledger
