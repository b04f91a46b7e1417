#include "accounting/usage/cpu_counter.h"

namespace nodeledger {

bool IsPossibleCpuTime(Duration cpu_time, Duration window, std::optional<std::size_t> cpus) {
  return cpu_time >= Duration() &&
         (!cpus || Seconds(cpu_time) <= Seconds(window) * (1.1 * static_cast<double>(*cpus) + 1));
}

Duration CpuCounter::Advance(Duration value, Instant now, std::optional<std::size_t> cpus) {
  for (const std::optional<Reading>& earlier : {trusted_, suspect_}) {
    if (!earlier || !IsPossibleCpuTime(value - earlier->value, now - earlier->taken, cpus)) continue;
    trusted_ = {value, now};
    suspect_.reset();
    return value - earlier->value;
  }
  (trusted_ ? suspect_ : trusted_) = {value, now};
  return {};
}

}  // namespace nodeledger
