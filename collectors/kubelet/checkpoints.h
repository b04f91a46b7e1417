#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "accounting/kubelet/state.h"

// The format of the checkpoints is internal to the kubelet. So each parser throws std::runtime_error on a format that
// it does not recognise, rather than guess.

namespace nodeledger {

// Relative to the kubelet's state folder.
inline constexpr const char* kCpuCheckpointFile = "cpu_manager_state";
inline constexpr const char* kMemoryCheckpointFile = "memory_manager_state";
inline constexpr const char* kDeviceFolder = "device-plugins";

// Within kDeviceFolder.
inline constexpr const char* kDeviceCheckpointFile = "kubelet_internal_checkpoint";

// The pods' entries that a checkpoint had when it was last parsed, sorted by their digests. A write changes one pod, so
// the next parse shares all the others.
using KnownEntries = std::vector<std::pair<std::uint64_t, PodAllocation>>;

// These two update `known`.
CpuCheckpoint ParseCpuCheckpoint(std::string_view text, KnownEntries& known);
MemoryCheckpoint ParseMemoryCheckpoint(std::string_view text, KnownEntries& known);
DeviceCheckpoint ParseDeviceCheckpoint(std::string_view text);

}  // namespace nodeledger
