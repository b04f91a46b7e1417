#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accounting/zones/topology.h"
#include "support/unique_fd.h"

namespace nodeledger {

// Reads the NUMA topology of the host under `root`, through hwloc.
class TopologyReader {
 public:
  // hwloc is configured through the environment, so construct this before any thread starts.
  explicit TopologyReader(std::string root);

  // Reloads the topology only if CPUs, memory or huge pages have changed. Throws std::runtime_error.
  // Unless `thorough`, returns the last result without checking for changes.
  const Topology& Read(bool thorough = true);

  // True if the online CPUs or the huge pages have changed since the last thorough Read. The kernel has no event for
  // such a change, so this check is made cheap enough to poll.
  [[nodiscard]] bool HasChanged() const;

 private:
  struct PolledFile {
    UniqueFd file;  // kept open: sysfs regenerates the content at each read
    std::string text;
  };

  std::string Fingerprint();

  std::string root_;
  std::string fingerprint_;
  std::vector<PolledFile> polled_;
  std::optional<Topology> topology_;
};

}  // namespace nodeledger
