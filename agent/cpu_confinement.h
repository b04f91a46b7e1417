#pragma once

#include <string>
#include <vector>

#include "accounting/values/id_set.h"
#include "support/log.h"

namespace nodeledger {

// Keeps every thread of this process off the CPUs that are pinned to pods. For one thread.
class CpuConfinement {
 public:
  // An affinity that the process was started with is respected, as long as it leaves a CPU.
  CpuConfinement();

  // Costs one system call if nothing has changed. A failure is logged. The empty set changes nothing.
  void KeepTo(const CpuSet& unpinned);

 private:
  CpuSet initial_;
  CpuSet wanted_;
  std::vector<int> granted_;  // by the kernel, which resets it when a cpuset changes
  ProblemLog log_{"keeping off pinned CPUs"};
};

// An aggregator on a node may not read the kubelet's state, so the agent tells it in a file where it may run.
// The text is a CPU list. For one thread; the empty path stands for no file.
class ReservedCpusFile {
 public:
  explicit ReservedCpusFile(std::string path) : path_(std::move(path)) {}

  // A failure is logged.
  void Write(const CpuSet& cpus);
  // Empty where no agent has written it.
  [[nodiscard]] CpuSet Read() const;

 private:
  std::string path_;
  CpuSet written_;
  ProblemLog log_{"--reserved-cpus-file"};
};

}  // namespace nodeledger
