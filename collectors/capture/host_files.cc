#include "collectors/capture/host_files.h"

#include <fcntl.h>
#include <fmt/format.h>

#include "cgroups/pod_tree.h"
#include "cgroups/sample_reader.h"
#include "collectors/capture/redaction.h"
#include "collectors/dra/pci_zones.h"
#include "collectors/kubelet/checkpoints.h"
#include "collectors/kubelet/config.h"
#include "support/text.h"

namespace nodeledger {
namespace {

constexpr const char* kCapturedKubeletFolder = "root/var/lib/kubelet";

// In `pattern`, a path component that ends in * matches every name with that prefix.
void CopyMatching(const std::string& from, const std::string& to, std::string_view pattern, ArchiveFiles& files) {
  if (pattern.empty()) {
    if (std::optional<std::string> text = TryReadFile(from)) files[to] = *std::move(text);
    return;
  }
  std::string_view name = TakeUntil(pattern, '/');
  if (!RemoveSuffix(name, "*")) return CopyMatching(JoinPath(from, name), JoinPath(to, name), pattern, files);
  for (const FolderEntry& entry : ListFolder(from)) {
    if (entry.name.starts_with(name))
      CopyMatching(JoinPath(from, entry.name), JoinPath(to, entry.name), pattern, files);
  }
}

void CaptureHardware(const std::string& root, ArchiveFiles& files) {
  for (const char* pattern : {"cpu/online", "cpu/isolated", "cpu/nohz_full", "cpu/cpu*/online", "cpu/cpu*/topology/*",
                              "cpu/cpu*/cache/index3/shared_cpu_map", "cpu/cpu*/cache/index3/level",
                              "cpu/cpu*/cache/index3/type", "node/online", "node/node*/cpumap", "node/node*/distance",
                              "node/node*/meminfo", "node/node*/hugepages/*/nr_hugepages"}) {
    CopyMatching(root, "root", JoinPath("sys/devices/system", pattern), files);
  }
  CopyMatching(root, "root", "proc/meminfo", files);
  files["root/sys/"];
}

void CaptureCgroups(const std::string& root, const CgroupPass& pass, ArchiveFiles& files) {
  const cgroups::Mounts mounts = cgroups::FindMounts(root);
  const bool is_unified = mounts[cgroups::kCpuController].is_v2;
  std::set<std::string> patterns;  // the cgroups, and the child that crun creates in each container's cgroup
  for (const auto& [uid, pod] : pass.pods) {
    patterns.insert(pod.total.path);
    if (pod.overhead) patterns.insert(pod.overhead->path);
    for (const auto& [id, child] : pod.children) patterns.insert({child.path, child.path + "/container"});
  }
  std::set<std::string> seen;
  for (const cgroups::Mount& mount : mounts) {
    if (mount.path.empty() || !seen.insert(mount.path).second) continue;
    const std::string to =
        JoinPath("root/sys/fs/cgroup", is_unified ? "" : mount.path.substr(mount.path.rfind('/') + 1));
    CopyMatching(mount.path, to, "cgroup.controllers", files);
    for (const std::string& kubelet_root : cgroups::FindKubeletRoots(OpenFolder(AT_FDCWD, mount.path).get())) {
      files[JoinPath(to, kubelet_root) + '/'];
      CopyMatching(mount.path, to, kubelet_root + "/hugetlb.*", files);  // these show the page sizes
    }
    for (const std::string& path : patterns) {
      for (const FolderEntry& entry : ListFolder(JoinPath(mount.path, path))) {
        if (cgroups::IsSampledFile(entry.name)) CopyMatching(mount.path, to, JoinPath(path, entry.name), files);
      }
    }
  }
}

// The kubelet's replies and checkpoints.
ArchiveFiles CopyAllocations(const KubeletPaths& paths) {
  const std::string to = kCapturedKubeletFolder;
  ArchiveFiles files;
  const Result<ArchiveFiles> replies = Attempt([&] {
    PodResourcesClient client(paths.socket);
    return ArchiveFiles{
        {"podresources/GetAllocatableResources.pb", std::string(client.Call("GetAllocatableResources", {}))},
        {"podresources/List.pb", std::string(client.Call("List", {}))}};
  });
  if (replies) files.insert(replies->begin(), replies->end());
  if (paths.state_dir.empty()) return files;
  for (const char* name : {kCpuCheckpointFile, kMemoryCheckpointFile}) CopyMatching(paths.state_dir, to, name, files);
  const std::string devices = JoinPath(kDeviceFolder, kDeviceCheckpointFile);
  if (const std::optional<std::string> text = TryReadFile(DeviceCheckpointPath(paths))) {
    const Result<JsonDocument> checkpoint = Attempt([&] { return JsonDocument::Parse(*text); });
    files[JoinPath(to, devices)] = checkpoint ? RedactDeviceCheckpoint(checkpoint->root()) : "";
  }
  return files;
}

}  // namespace

CheckpointVersions VersionsOfCheckpoints(const KubeletPaths& paths) {
  if (paths.state_dir.empty()) return {};
  return {StatusOf(JoinPath(paths.state_dir, kCpuCheckpointFile)),
          StatusOf(JoinPath(paths.state_dir, kMemoryCheckpointFile)), StatusOf(DeviceCheckpointPath(paths))};
}

void CaptureHost(const KubeletPaths& paths, const Observation& observation, ArchiveFiles& files) {
  const auto& [snapshot, measurements] = observation;
  files.merge(CopyAllocations(paths));
  if (snapshot.kubelet.config)
    files[JoinPath(kCapturedKubeletFolder, "config.yaml")] = EncodeKubeletConfig(*snapshot.kubelet.config);
  CaptureHardware(paths.root, files);
  for (const auto& [key, zone] : measurements.dra ? measurements.dra->pci_zones : dra::PciZones())
    CopyMatching(paths.pci_sysfs, "root/sys", dra::PciFilesOf(key), files);
  if (measurements.usage) CaptureCgroups(paths.root, *measurements.usage->later, files);
  for (const auto& [uid, name] : snapshot.logged_names)
    files[fmt::format("root/var/log/pods/{}_{}_{}/", name.ns, name.name, uid)];
}

}  // namespace nodeledger
