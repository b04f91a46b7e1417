#include "support/log.h"

#include <fmt/core.h>

#include <array>
#include <cstdio>

#include "support/text.h"
#include "support/wall_clock.h"

namespace nodeledger {

void Log(LogLevel level, std::string_view message) {
  constexpr std::array<std::string_view, 3> kNames = {"error", "warning", "info"};
  const std::string time = FormatTime(WallClockNow());
  const std::string line =
      fmt::format("{} {}: {}\n", time, kNames.at(static_cast<std::size_t>(level)), Printable(message));
  static_cast<void>(std::fputs(line.c_str(), stderr));
}

void ProblemLog::Report(const Status& status) {
  if (status == current_) return;
  current_ = status;
  if (status) {
    Log(LogLevel::kInfo, topic_ + ": working again");
  } else {
    Log(LogLevel::kWarning, topic_ + ": " + status.error());
  }
}

}  // namespace nodeledger
