#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace nodeledger::cgroups {

enum Controller : std::uint8_t {
  kCpuController,
  kCpuAccounting,
  kCpuset,
  kMemoryController,
  kHugeTlb,
  kControllerCount
};

struct Mount {
  std::string path;  // empty if the controller is not mounted
  bool is_v2 = false;

  bool operator==(const Mount&) const = default;
};

// By Controller. The version is chosen for each: a hybrid host has some on v1 and some on v2.
using Mounts = std::array<Mount, kControllerCount>;

// Finds the controllers under `root`. libcgroup lists the mounts, and those below the root are kept. Of several, the
// one with the kubelet's tree wins. A tree that is not mounted there, such as a capture's, is recognised by its
// folders.
Mounts FindMounts(const std::string& root);

// True on a real cgroup v2 file system; false on a copy of one.
bool IsLiveV2(const std::string& path);

}  // namespace nodeledger::cgroups
