#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "accounting/usage/cgroup_sample.h"
#include "cgroups/mounts.h"
#include "support/unique_fd.h"

namespace nodeledger::cgroups {

// Reads single cgroups during one pass. A file that is missing or does not parse leaves its own figure unknown.
class SampleReader {
 public:
  // `kubelet_root` shows which huge page sizes there are.
  SampleReader(const Mounts& mounts, const std::string& kubelet_root);

  // `path` is relative to the mounts. Empty if the cgroup is gone, or went while it was being read.
  // Sets `subfolders` to the names of its children. What is at rest since an `earlier` sample has that carried over.
  std::optional<CgroupSample> Read(const std::string& path, const CgroupSample* earlier,
                                   std::vector<std::string>& subfolders);

  // crun keeps a container's processes, and maybe its limits, one level down. Folds that level into `sample`.
  void ApplyInnerLimits(const std::string& inner_path, CgroupSample& sample);

 private:
  // One cgroup's folder in each hierarchy. Its files are opened through these, so that a cgroup that is recreated
  // meanwhile is never mixed with the old one.
  class Folders {
   public:
    Folders(const SampleReader& reader, const std::string& path) : reader_(reader), path_(path) {}
    // Opens it at the first call. Negative if there is none.
    int operator[](Controller controller);

   private:
    const SampleReader& reader_;
    const std::string& path_;
    std::array<std::optional<UniqueFd>, kControllerCount> opened_;
  };

  // Valid until the next call. Empty if the file cannot be read.
  std::optional<std::string_view> Text(int folder, const char* file);
  std::optional<std::uint64_t> Counter(int folder, const char* file);

  void ReadActivity(Folders& folders, CgroupSample& sample);
  void ReadCpuStat(Folders& folders, CgroupSample& sample);
  void ReadCpuDetails(Folders& folders, CgroupSample& sample);
  void ReadLimits(Folders& folders, CgroupSample& sample);
  void ReadMemory(int folder, CgroupSample& sample);
  void ReadPressure(Folders& folders, CgroupSample& sample);

  Mounts mounts_;
  std::array<UniqueFd, kControllerCount> mount_fds_;
  std::vector<std::pair<std::string, std::string>> hugepage_files_;  // resource name, file name
  std::string buffer_;
};

// True for the names of the files that a SampleReader reads.
bool IsSampledFile(std::string_view name);

}  // namespace nodeledger::cgroups
