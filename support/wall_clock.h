#pragma once

#include <chrono>

namespace nodeledger {

// The current time in whole seconds, which is the precision of timestamps in API objects.
inline std::chrono::sys_seconds WallClockNow() {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

}  // namespace nodeledger
