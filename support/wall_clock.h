#pragma once

#include <chrono>

namespace nodeledger {

// In whole seconds, as API objects keep time.
inline std::chrono::sys_seconds WallClockNow() {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

}  // namespace nodeledger
