#pragma once

#include <optional>
#include <string>

#include "accounting/topology.h"

namespace nodeledger {

// The kernel's NUMA nodes under `root`, through hwloc.
class TopologyReader {
 public:
  // hwloc is configured through the environment, so construct this before any thread starts.
  explicit TopologyReader(std::string root);

  // Loads again only if CPUs, memory or huge pages have changed. Throws std::runtime_error.
  const Topology& Read();

 private:
  [[nodiscard]] std::string Fingerprint() const;

  std::string root_;
  std::string fingerprint_;
  std::optional<Topology> topology_;
};

}  // namespace nodeledger
