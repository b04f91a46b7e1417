#pragma once

#include <string>
#include <vector>

#include "accounting/pods/pod.h"

namespace nodeledger {

// The pods that the user wants left out of the NodeResourceTopology. Every other figure still counts them.
struct PodFilter {
  std::string only_namespace;
  std::vector<std::string> excluded;  // NAMESPACE/NAME, as shell patterns

  [[nodiscard]] bool empty() const { return only_namespace.empty() && excluded.empty(); }
  [[nodiscard]] bool Excludes(const PodName& pod) const;
};

}  // namespace nodeledger
