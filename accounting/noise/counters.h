#pragma once

// The kernel's counters for each CPU, and the rates between two readings of them. A CPU whose counters fell, jumped or
// stood still, or that was offline meanwhile, gets no rate.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "accounting/values/id_set.h"
#include "base/time.h"

namespace nodeledger {

struct Window {
  Instant end;
  Duration length{};
};

template <typename Counters>
struct CpuReading {
  Instant taken;
  std::map<int, Counters> by_cpu;
};

template <typename Rates>
struct CpuRates {
  Window window;
  std::map<int, Rates> by_cpu;
};

// The unit of /proc/stat.
inline constexpr std::chrono::milliseconds kStatTick{10};

// One CPU's line of /proc/stat.
struct CpuTimes {
  Duration tasks{};  // user, nice and system
  Duration idle{};   // with iowait
  Duration irq{};
  Duration softirq{};
  Duration steal{};
  std::uint64_t incarnation = 0;  // changes whenever the CPU comes back online
};

// Fractions of a window.
struct CpuShares {
  double tasks = 0;
  double irq = 0;
  double softirq = 0;
  double steal = 0;
};

struct InterruptSource {
  std::string id;    // the number, or a word such as LOC
  std::string name;  // such as nvme0q3

  // False for timers, for messages between CPUs, and for a device that a pod drives itself through VFIO.
  [[nodiscard]] bool IsHostDevice() const;
  auto operator<=>(const InterruptSource&) const = default;
};

// By the source's id. A source that has never interrupted the CPU is left out.
struct InterruptCount {
  std::string name;
  std::uint64_t count = 0;
};
using InterruptCounts = std::map<std::string, InterruptCount>;

struct InterruptRate {
  InterruptSource source;
  std::optional<double> per_second;  // empty if the count wrapped, or its number went to another device
};
// The most frequent first. Sources that were silent are left out.
using InterruptRates = std::vector<InterruptRate>;

CpuRates<CpuShares> RatesBetween(const CpuReading<CpuTimes>& earlier, const CpuReading<CpuTimes>& later);
// From the time that tasks have waited for each CPU, to the mean number of tasks that waited.
CpuRates<double> RatesBetween(const CpuReading<Duration>& earlier, const CpuReading<Duration>& later);
CpuRates<InterruptRates> RatesBetween(const CpuReading<InterruptCounts>& earlier,
                                      const CpuReading<InterruptCounts>& later);

}  // namespace nodeledger
