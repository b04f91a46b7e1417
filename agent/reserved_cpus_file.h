#pragma once

#include <string>

#include "accounting/values/id_set.h"
#include "support/log.h"

namespace nodeledger {

// A file in which the agent lists the reserved CPUs, so that an aggregator on the same node knows where to run. The
// aggregator has no access to the kubelet's state. An empty path means no file. Not thread-safe.
class ReservedCpusFile {
 public:
  explicit ReservedCpusFile(std::string path) : path_(std::move(path)) {}

  // A failure is logged.
  void Write(const CpuSet& cpus);
  // Returns the empty set if no agent has written the file.
  [[nodiscard]] CpuSet Read() const;

 private:
  std::string path_;
  CpuSet written_;
  ProblemLog log_{"--reserved-cpus-file"};
};

}  // namespace nodeledger
