#pragma once

// Reading and writing the CPU quota of one pod's cgroup, on version 2. `path` is relative to the mount.

#include "accounting/enforcement/cap_guard.h"
#include "cgroups/mounts.h"

namespace nodeledger::cgroups {

// Empty if the cgroup is gone. Throws std::runtime_error if cpu.max cannot be read.
std::optional<CpuState> ReadCpuState(const Mount& mount, const std::string& path);

// True if the cgroup still has the value that we wrote. It reads no other file. Throws like ReadCpuState.
bool IsInForce(const Mount& mount, const SavedCap& cap);

// Does nothing if the cgroup is gone. Throws std::runtime_error.
void WriteCpuMax(const Mount& mount, const std::string& path, const CpuMax& value);

// As the file has it: "50000 100000", or "max 100000".
std::string ToString(const CpuMax& value);
std::optional<CpuMax> ParseCpuMax(std::string_view text);

}  // namespace nodeledger::cgroups
