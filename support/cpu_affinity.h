#pragma once

#include <vector>

namespace nodeledger {

// The CPUs on which the calling thread may run, ascending. Throws std::system_error.
std::vector<int> AllowedCpus();

// Confines every thread of this process, and so each that they start later. The kernel leaves out CPUs that the
// process's cpuset lacks. Throws std::system_error, for example if that leaves none.
void ConfineProcessTo(const std::vector<int>& cpus);

}  // namespace nodeledger
