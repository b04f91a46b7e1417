#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "accounting/usage/cgroup_sample.h"

namespace nodeledger {

// Counts in which zone each pod runs, by sampling a CPU clock through BPF. This is needed because cgroup v2 has no
// per-CPU usage. The sampler adds nothing to the kernel scheduler's path, but it does interrupt the CPUs that it
// samples. Thread-safe.
class CpuSampler {
 public:
  // Loads the BPF program, but samples no CPU yet. Throws std::runtime_error, with the reason, if BPF is unavailable.
  explicit CpuSampler(ZoneSet zones);
  CpuSampler(const CpuSampler&) = delete;
  CpuSampler& operator=(const CpuSampler&) = delete;
  ~CpuSampler();

  // From now on, samples exactly these CPUs. If `cpus` is a failure, samples none.
  void SampleOnly(const Result<CpuSet>& cpus);

  // Returns each pod's ticks since the pod was first passed here, and forgets the pods that are not in `pods`.
  // Leaves out the pods if some CPU went unsampled since the last call. Fails if some CPU is unsampled now.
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
