#pragma once

#include <cstdint>

#include "support/json.h"

namespace nodeledger::kube {

// A hash of an object's namespace and name, which needs about a fifth of the memory of those strings. The seed is
// random, so keys differ from run to run.
struct ObjectKey {
  struct Hash {
    std::size_t operator()(const ObjectKey& key) const noexcept { return key.low; }
  };

  std::uint64_t high = 0;
  std::uint64_t low = 0;

  static ObjectKey Of(JsonView object);
  bool operator==(const ObjectKey&) const = default;
};

}  // namespace nodeledger::kube
