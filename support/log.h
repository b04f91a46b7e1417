#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace nodeledger {

enum class LogLevel { kError, kWarning, kInfo };

// Writes one line to standard error, escaped with Printable(). Any thread may call it.
void Log(LogLevel level, std::string_view message);

// Logs a problem when it starts or changes, and once more when it is over. Not thread-safe.
class ProblemLog {
 public:
  explicit ProblemLog(std::string topic) : topic_(std::move(topic)) {}

  void Report(const Status& status);

 private:
  std::string topic_;
  Status current_;
};

}  // namespace nodeledger
