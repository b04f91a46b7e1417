#pragma once

#include <vector>

namespace nodeledger {

// The CPUs on which the calling thread may run, ascending. Throws std::system_error.
std::vector<int> AllowedCpus();

// Sets the CPU affinity of every thread of this process; threads started later inherit it. The kernel ignores CPUs
// outside the process's cpuset. Throws std::system_error, for example if none of `cpus` is in the cpuset.
void ConfineProcessTo(const std::vector<int>& cpus);

}  // namespace nodeledger
