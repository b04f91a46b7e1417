#pragma once

// All our use of libcgroup, whose state is global. Thread-safe.

#include <string>
#include <vector>

namespace nodeledger::cgroups {

// Reads the mounts afresh. Those of each controller, with the one that libcgroup itself would use first.
std::vector<std::vector<std::string>> ListMounts(const std::vector<const char*>& controllers);

// Writes one value, and touches nothing else. False on any failure.
bool SetThroughLibcgroup(const std::string& cgroup_path, const char* controller, const char* file,
                         const std::string& value);

}  // namespace nodeledger::cgroups
