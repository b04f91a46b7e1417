#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "accounting/cgroup_sample.h"
#include "cgroups/mounts.h"
#include "support/unique_fd.h"

namespace nodeledger::cgroups {

// Reads single cgroups during one pass. A file that is missing or does not parse leaves its own figure unknown.
class SampleReader {
 public:
  // `kubelet_root` shows which huge page sizes there are.
  SampleReader(const Mounts& mounts, const std::string& kubelet_root);

  // `path` is relative to the mounts. Empty if the cgroup is gone, or went while it was being read.
  // Sets `subfolders` to the names of its children.
  std::optional<CgroupSample> Read(const std::string& path, std::vector<std::string>& subfolders);

  // crun keeps a container's processes, and maybe its limits, one level down. Folds that level into `sample`.
  void ApplyInnerLimits(const std::string& inner_path, CgroupSample& sample);

 private:
  // One cgroup's folder in each hierarchy. Its files are opened through these, so that a cgroup that is recreated
  // meanwhile is never mixed with the old one.
  struct Folders {
    std::array<UniqueFd, kControllerCount> owned;
    std::array<int, kControllerCount> fd{};
  };

  [[nodiscard]] Folders Open(const std::string& path) const;

  // Valid until the next call. Empty if the file cannot be read.
  std::optional<std::string_view> Text(int folder, const char* file);
  std::optional<std::uint64_t> Counter(int folder, const char* file);

  void ReadCpu(const Folders& folders, CgroupSample& sample);
  void ReadLimits(const Folders& folders, CgroupSample& sample);
  void ReadMemory(int folder, CgroupSample& sample);
  void ReadPressure(const Folders& folders, CgroupSample& sample);

  Mounts mounts_;
  std::array<UniqueFd, kControllerCount> mount_fds_;
  std::vector<std::pair<std::string, std::string>> hugepage_files_;  // resource name, file name
  std::string buffer_;
};

// True for the names of the files that a SampleReader reads.
bool IsSampledFile(std::string_view name);

}  // namespace nodeledger::cgroups
