#pragma once

// All our use of libcgroup, whose state is global. Thread-safe.

#include <string>
#include <vector>

namespace nodeledger::cgroups {

// Reads this process's mounts afresh, and returns the paths of each controller.
std::vector<std::vector<std::string>> ListMounts(const std::vector<const char*>& controllers);

}  // namespace nodeledger::cgroups
