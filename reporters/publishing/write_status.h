#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "base/result.h"

namespace nodeledger {

// How the writes of one kind of object are going.
struct WriteStatus {
  Status health;  // of the last attempt
  std::uint64_t writes = 0;
  std::uint64_t failures = 0;
  std::optional<std::chrono::system_clock::time_point> last_write;

  void NoteWrite() {
    ++writes;
    last_write = std::chrono::system_clock::now();
  }
  void NoteFailure(const std::exception& error) {
    ++failures;
    health = Failure{error.what()};
  }
};

}  // namespace nodeledger
