#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accounting/zones/topology.h"
#include "support/unique_fd.h"

namespace nodeledger {

// The kernel's NUMA nodes under `root`, through hwloc.
class TopologyReader {
 public:
  // hwloc is configured through the environment, so construct this before any thread starts.
  explicit TopologyReader(std::string root);

  // Loads again only if CPUs, memory or huge pages have changed. Throws std::runtime_error.
  // Unless `thorough`, it takes the last result as it is.
  const Topology& Read(bool thorough = true);

  // Whether CPUs or huge pages have changed since. The kernel has no event for that, so this is cheap enough to poll.
  [[nodiscard]] bool HasChanged() const;

 private:
  struct PolledFile {
    UniqueFd file;  // sysfs renders it anew at each read
    std::string text;
  };

  std::string Fingerprint();

  std::string root_;
  std::string fingerprint_;
  std::vector<PolledFile> polled_;
  std::optional<Topology> topology_;
};

}  // namespace nodeledger
