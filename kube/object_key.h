#pragma once

#include <cstdint>

#include "support/json.h"

namespace nodeledger::kube {

// A digest of an object's namespace and name, which takes a fifth of their room. It differs from run to run.
struct ObjectKey {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  static ObjectKey Of(JsonView object);
  auto operator<=>(const ObjectKey&) const = default;
};

}  // namespace nodeledger::kube
