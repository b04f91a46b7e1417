#include "support/cpu_affinity.h"

#include <sched.h>

#include <array>
#include <set>

#include "support/files.h"
#include "support/text.h"

namespace nodeledger {
namespace {

// Room for 8,192 CPUs, which is the kernel's maximum.
using CpuMask = std::array<cpu_set_t, 8>;

}  // namespace

std::vector<int> AllowedCpus() {
  CpuMask mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) ThrowErrno("cannot get the CPU affinity");
  std::vector<int> cpus;
  for (int cpu = 0, left = CPU_COUNT_S(sizeof mask, mask.data()); left > 0; ++cpu) {
    if (!CPU_ISSET_S(cpu, sizeof mask, mask.data())) continue;
    cpus.push_back(cpu);
    --left;
  }
  return cpus;
}

void ConfineProcessTo(const std::vector<int>& cpus) {
  CpuMask mask{};
  for (const int cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  // A thread that is not confined yet can start another thread meanwhile, so repeat until no new thread appears.
  std::set<std::string> confined;
  for (bool found_new = true; found_new;) {
    found_new = false;
    for (const FolderEntry& thread : ListFolder("/proc/self/task")) {
      if (!confined.insert(thread.name).second) continue;
      found_new = true;
      if (sched_setaffinity(ParseNumber<pid_t>(thread.name).value_or(0), sizeof mask, mask.data()) != 0 &&
          errno != ESRCH)
        ThrowErrno("cannot set the CPU affinity");
    }
  }
  if (confined.empty()) ThrowErrno("cannot list /proc/self/task");
}

}  // namespace nodeledger
