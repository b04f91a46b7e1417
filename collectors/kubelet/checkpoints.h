#pragma once

#include <string_view>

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

CpuCheckpoint ParseCpuCheckpoint(std::string_view text);
MemoryCheckpoint ParseMemoryCheckpoint(std::string_view text);
DeviceCheckpoint ParseDeviceCheckpoint(std::string_view text);

}  // namespace nodeledger
