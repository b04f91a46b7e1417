#pragma once

#include "accounting/measurements.h"
#include "cgroups/mounts.h"
#include "collectors/kubelet/kubelet_reader.h"
#include "support/tar.h"

namespace nodeledger {

// The file status of each checkpoint. If two readings are equal, the kubelet allocated nothing between them.
using CheckpointVersions = std::vector<std::optional<FileStatus>>;
CheckpointVersions VersionsOfCheckpoints(const KubeletPaths& paths);

// Adds the host's part of a capture under root/ and podresources/. Each file goes to the path where nodeledger reads it
// by default. `observation` supplies the list of cgroups and the kubelet's effective configuration.
void CaptureHost(const KubeletPaths& paths, const Observation& observation, ArchiveFiles& files);

}  // namespace nodeledger
