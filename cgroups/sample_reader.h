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

// An idle cgroup's files of CPU time and memory use, kept open between passes. Opening a file costs more than reading
// it.
struct ActivityFiles {
  UniqueFd cpu;
  UniqueFd memory;
  std::vector<std::string> subfolders;  // at the last listing
};

// What a pass reads of a cgroup whose CPU time and memory use are unchanged.
enum class IdleReading : std::uint8_t {
  kNothing,
  kOutsideChanges,  // what can change though it has not run: its limits, its pressure, and where its memory is
};

// Reads one cgroup at a time, during one pass. If a file is missing or does not parse, only its figure is unknown.
class SampleReader {
 public:
  // The hugetlb files in the cgroup `kubelet_root` show which huge page sizes exist.
  SampleReader(const Mounts& mounts, const std::string& kubelet_root);

  // `path` is relative to the mounts. Empty if the cgroup is gone, or was removed while it was being read.
  // Sets `subfolders` to the names of the cgroup's children. If the cgroup has been idle since the `earlier` sample,
  // that sample gives the figures that `reading` leaves out.
  std::optional<CgroupSample> Read(const std::string& path, const CgroupSample* earlier, IdleReading reading,
                                   std::vector<std::string>& subfolders);

  ActivityFiles OpenActivity(const std::string& path);
  // The `earlier` sample with a new time. Empty unless the cgroup is surely the same, idle, and has as many children.
  std::optional<CgroupSample> ReadIfIdle(const CgroupSample& earlier, const ActivityFiles& files);

  // Reads only what a CgroupLoad needs.
  CgroupSample ReadLoad(const std::string& path);
  // Empty if the cgroup has no cpuset of its own.
  std::optional<CpuSet> CpusetOf(const std::string& path);

  // crun keeps a container's processes, and sometimes its limits, in a child cgroup. Merges the limits of that child,
  // at `inner_path`, into `sample`.
  void ApplyInnerLimits(const std::string& inner_path, CgroupSample& sample);

 private:
  // One cgroup's open folder in each hierarchy. Files are opened relative to these folders, so that a cgroup that is
  // recreated meanwhile is never mixed with the old one.
  class Folders {
   public:
    Folders(const SampleReader& reader, const std::string& path) : reader_(reader), path_(path) {}
    // Returns the folder's descriptor, opening it at the first call. Negative if there is no such folder.
    int operator[](Controller controller);

   private:
    const SampleReader& reader_;
    const std::string& path_;
    std::array<std::optional<UniqueFd>, kControllerCount> opened_;
  };

  // Returns the file's content, which is valid until the next call. Empty if the file cannot be read.
  std::optional<std::string_view> Text(int folder, const char* file);
  std::optional<std::string_view> Text(const UniqueFd& file);
  std::optional<std::uint64_t> Counter(int folder, const char* file);

  void ReadActivity(Folders& folders, CgroupSample& sample);
  void ReadCpuStat(Folders& folders, CgroupSample& sample);
  void ReadCpuDetails(Folders& folders, CgroupSample& sample);
  void ReadLimits(Folders& folders, CgroupSample& sample);
  void ReadCpuset(Folders& folders, CgroupSample& sample);
  void ReadMemory(int folder, CgroupSample& sample);
  void ReadMemoryByZone(int folder, CgroupSample& sample);
  void ReadHugePages(Folders& folders, CgroupSample& sample);
  void ReadPressure(Folders& folders, CgroupSample& sample);

  Mounts mounts_;
  std::array<UniqueFd, kControllerCount> mount_fds_;
  std::vector<std::pair<std::string, std::string>> hugepage_files_;  // resource name, file name
  std::string buffer_;
};

// The sample at `now` of a cgroup that has been idle since `earlier`. Empty if it must be read even so.
std::optional<CgroupSample> CarriedOver(const CgroupSample& earlier, Instant now);

// Reads only the CPU time of the cgroup at `path`, which is relative to the mount that has CPU usage.
std::optional<Duration> ReadCpuTime(const Mount& mount, const std::string& path);

// True for the names of the files that a SampleReader reads.
bool IsSampledFile(std::string_view name);

}  // namespace nodeledger::cgroups
