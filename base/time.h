#pragma once

#include <chrono>

namespace nodeledger {

using Duration = std::chrono::nanoseconds;

// For ages and rates: unaffected by clock steps.
using Instant = std::chrono::steady_clock::time_point;

// Only for comparing with timestamps in API objects.
using WallTime = std::chrono::sys_seconds;

inline double Seconds(Duration time) { return std::chrono::duration<double>(time).count(); }

}  // namespace nodeledger
