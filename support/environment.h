#pragma once

#include <cstdlib>
#include <string>

namespace nodeledger {

// The value of an environment variable; empty if it is not set.
inline std::string Variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): none is set once threads run
  return value == nullptr ? "" : value;
}

}  // namespace nodeledger
