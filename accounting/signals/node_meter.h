#pragma once

#include <map>

#include "accounting/ledger.h"
#include "accounting/signals/node_report.h"
#include "accounting/usage/cpu_counter.h"

namespace nodeledger {

// Turns successive Ledgers into per-pod readings, and adds up what each pod consumes over time.
class NodeMeter {
 public:
  // Returns false and does nothing unless the Ledger has the pod list, and rates from a pass not yet observed.
  bool Observe(const Ledger& ledger);

  // Sorted by UID. An ended pod stays, with its final counters, until ForgetEnded sees it in a delivered report.
  [[nodiscard]] std::vector<PodReading> Readings() const;
  void ForgetEnded(const NodeReport& delivered);

 private:
  struct Metered {
    PodReading reading;
    CpuCounter cpu_time;
    Instant seen;
  };

  void Advance(const PodEntry& entry, Instant now, Duration window, std::optional<std::size_t> cpus);

  std::map<std::string, Metered> pods_;
  Instant last_pass_;
};

}  // namespace nodeledger
