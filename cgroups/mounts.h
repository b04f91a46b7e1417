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

// Indexed by Controller. Each controller has its own cgroup version, because a hybrid host mixes v1 and v2.
using Mounts = std::array<Mount, kControllerCount>;

// Finds each controller's mount under `root`, through libcgroup. If a controller has several mounts there, the one with
// the kubelet's cgroups wins. A tree that is not a mount, such as the copy in a capture, is recognised by its folders.
Mounts FindMounts(const std::string& root);

// True on a real cgroup v2 file system; false on a copy of one.
bool IsLiveV2(const std::string& path);

}  // namespace nodeledger::cgroups
