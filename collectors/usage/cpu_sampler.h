#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "accounting/usage/cgroup_sample.h"

namespace nodeledger {

// Counts in which zone each pod runs, by sampling a CPU clock through BPF. cgroup v2 has no per-CPU usage.
// It adds nothing to the scheduler's path, but it does interrupt the CPUs that it samples. Thread-safe.
class CpuSampler {
 public:
  // Loads the program, and samples no CPU yet. Throws std::runtime_error, with the reason, where BPF cannot be had.
  explicit CpuSampler(ZoneSet zones);
  CpuSampler(const CpuSampler&) = delete;
  CpuSampler& operator=(const CpuSampler&) = delete;
  ~CpuSampler();

  // From now on, samples exactly these CPUs. While they are unknown it samples none.
  void SampleOnly(const Result<CpuSet>& cpus);

  // The ticks of each pod since it was first passed here; other pods are forgotten. A pod is left out if the sampler
  // missed some CPU since the last call. Fails if it is missing one now.
  Result<std::map<std::string, ZoneTicks>> Count(const std::map<std::string, PodCgroup>& pods);

 private:
  struct Program;

  bool Follow(std::uint64_t cgroup_id, ZoneTicks& ticks);
  void Forget(std::uint64_t cgroup_id);

  const ZoneSet zones_;
  std::mutex mutex_;  // guards all below
  std::unique_ptr<Program> program_;
  std::set<std::uint64_t> followed_;
  Status status_ = Failure{"the shared pool is not known yet"};
  bool had_gap_ = false;
};

}  // namespace nodeledger
