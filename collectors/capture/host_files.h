#pragma once

#include "accounting/measurements.h"
#include "cgroups/mounts.h"
#include "collectors/kubelet/kubelet_reader.h"
#include "support/tar.h"

namespace nodeledger {

// Two that are equal show that the kubelet has allocated nothing in between.
using CheckpointVersions = std::vector<std::optional<FileStatus>>;
CheckpointVersions VersionsOfCheckpoints(const KubeletPaths& paths);

// Adds the host's part of a capture under root/ and podresources/, in the places where they are read by default.
// The observation says which cgroups there are, and has the kubelet's effective configuration.
void CaptureHost(const KubeletPaths& paths, const Observation& observation, ArchiveFiles& files);

}  // namespace nodeledger
