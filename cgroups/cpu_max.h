#pragma once

// Reads and writes the CFS quota of one pod's cgroup, on cgroup v2. `path` is relative to the mount.

#include "accounting/enforcement/cap_guard.h"
#include "cgroups/mounts.h"

namespace nodeledger::cgroups {

// Empty if the cgroup is gone. Throws std::runtime_error if cpu.max cannot be read.
std::optional<CpuState> ReadCpuState(const Mount& mount, const std::string& path);

// True if cpu.max still has the value that we wrote. Reads no other file. Throws like ReadCpuState.
bool IsInForce(const Mount& mount, const SavedCap& cap);

// Does nothing if the cgroup is gone. Throws std::runtime_error.
void WriteCpuMax(const Mount& mount, const std::string& path, const CpuMax& value);

// The format of cpu.max: "50000 100000", or "max 100000".
std::string ToString(const CpuMax& value);
std::optional<CpuMax> ParseCpuMax(std::string_view text);

}  // namespace nodeledger::cgroups
