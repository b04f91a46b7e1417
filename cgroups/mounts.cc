#include "cgroups/mounts.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "cgroups/libcgroup.h"
#include "cgroups/pod_tree.h"
#include "support/files.h"
#include "support/text.h"

namespace nodeledger::cgroups {
namespace {

constexpr std::array<const char*, kControllerCount> kNames = {"cpu", "cpuacct", "cpuset", "memory", "hugetlb"};

bool ShowsPods(const std::string& path) {
  const UniqueFd folder = OpenFolder(AT_FDCWD, path);
  return folder && !FindKubeletRoots(folder.get()).empty();
}

Mounts AskLibcgroup(const std::string& root) {
  std::error_code unreadable;
  const std::string prefix = std::filesystem::canonical(root, unreadable) / "";
  if (unreadable) return {};
  Mounts mounts;
  auto listed = ListMounts({kNames.begin(), kNames.end()});
  for (std::size_t i = 0; i < mounts.size(); ++i) {
    std::vector<std::string>& paths = listed[i];
    std::erase_if(paths, [&prefix](const std::string& path) { return !path.starts_with(prefix); });
    if (paths.empty()) continue;
    const auto best = paths.size() == 1 ? paths.end() : std::ranges::find_if(paths, ShowsPods);
    const std::string& path = best == paths.end() ? paths.front() : *best;
    mounts.at(i) = {path, IsLiveV2(path)};
  }
  return mounts;
}

// cgroup v1 has a folder per hierarchy, named after its controllers: "cpu,cpuacct".
Mounts RecogniseFolders(const std::string& base) {
  Mounts mounts;
  if (!IsFolder(base)) return mounts;
  const bool is_unified = StatusOf(JoinPath(base, "cgroup.controllers")).has_value();
  std::vector<FolderEntry> entries = is_unified ? std::vector<FolderEntry>() : ListFolder(base);
  std::ranges::stable_sort(entries, {}, &FolderEntry::is_folder);  // so that a folder wins over a link to it
  for (const auto& [folder, is_folder] : entries) {
    const std::string path = JoinPath(base, folder);
    const std::optional<std::string> listed = TryReadFile(JoinPath(path, "cgroup.controllers"));
    for (const std::string_view name : listed ? Split(Trim(*listed), ' ') : Split(folder, ',')) {
      const auto* known = std::ranges::find(kNames, name);
      if (known != kNames.end()) mounts.at(known - kNames.begin()) = {path, listed.has_value()};
    }
  }
  if (std::ranges::all_of(mounts, &std::string::empty, &Mount::path)) mounts.fill({base, true});
  return mounts;
}

}  // namespace

Mounts FindMounts(const std::string& root) {
  Mounts mounts = AskLibcgroup(root);
  if (mounts[kCpuController].path.empty()) mounts = RecogniseFolders(JoinPath(root, "sys/fs/cgroup"));
  // cgroup v2 has no cpuacct controller: CPU usage is in cpu.stat.
  if (mounts[kCpuController].is_v2 && mounts[kCpuAccounting].path.empty())
    mounts[kCpuAccounting] = mounts[kCpuController];
  return mounts;
}

bool IsLiveV2(const std::string& path) {
  struct statfs file_system {};
  return statfs(path.c_str(), &file_system) == 0 && file_system.f_type == CGROUP2_SUPER_MAGIC;
}

}  // namespace nodeledger::cgroups
