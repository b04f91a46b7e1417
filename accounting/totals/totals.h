#pragma once

#include <array>

#include "accounting/values/resource_list.h"
#include "base/time.h"

namespace nodeledger {

// What some pods have used and held over time. Each figure is an amount times seconds. A pod holds its requests for as
// long as it has a cgroup.
struct Totals {
  Quantity cpu;
  Quantity pod_time;
  Quantity requested_cpu;
  Quantity memory;
  Quantity requested_memory;
  Quantity pinned_cpu;
  Quantity memory_gap;   // the part of `pod_time` in which nobody measured the pod's memory
  ResourceList devices;  // by extended resource

  // Skips an amount that would overflow, and devices beyond the first kMostDeviceNames names.
  Totals& operator+=(const Totals& other);
  bool operator==(const Totals&) const = default;
};

inline constexpr std::size_t kMostDeviceNames = 64;
inline constexpr Quantity kDeviceStep = Quantity::Millis(1);  // see TotalsField::step

struct TotalsField {
  const char* name = nullptr;  // in API objects
  Quantity Totals::*figure = nullptr;
  Quantity step;  // a report gives the figure as a whole number of these
};

// The order is that of the numbers in a report, so append only.
inline constexpr std::array<TotalsField, 7> kTotalsFields = {{
    {"cpuSeconds", &Totals::cpu, Quantity::Millis(1)},
    {"podSeconds", &Totals::pod_time, Quantity::Millis(1)},
    {"requestedCpuSeconds", &Totals::requested_cpu, Quantity::Millis(1)},
    {"memoryByteSeconds", &Totals::memory, Quantity::Units(1024)},
    {"requestedMemoryByteSeconds", &Totals::requested_memory, Quantity::Units(1024)},
    {"pinnedCpuSeconds", &Totals::pinned_cpu, Quantity::Millis(1)},
    {"memoryGapSeconds", &Totals::memory_gap, Quantity::Millis(1)},
}};

inline Quantity InSeconds(Duration time) { return Quantity::Nanos(time.count()); }

// `amount` times the seconds in `time`, to the millisecond. Zero if that is out of range.
Quantity HeldFor(Quantity amount, Duration time);

}  // namespace nodeledger
