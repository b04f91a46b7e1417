#include "collectors/host_collector.h"

#include "support/text.h"
#include "support/wall_clock.h"

namespace nodeledger {
namespace {

// Every runtime keeps a pod's logs in <namespace>_<name>_<uid>.
std::map<std::string, PodName> NamesFromLogFolders(const std::string& root) {
  std::map<std::string, PodName> names;
  for (const FolderEntry& entry : ListFolder(JoinPath(root, "var/log/pods"))) {
    const std::vector<std::string_view> parts = Split(entry.name, '_');
    if (parts.size() == 3) names.emplace(parts[2], PodName{std::string(parts[0]), std::string(parts[1])});
  }
  return names;
}

}  // namespace

void HostCollector::Collect(Snapshot& snapshot, const std::stop_token& stop) {
  snapshot.topology = Attempt([this] { return topology_.Read(); });
  snapshot.kubelet = kubelet_.Read(stop);
  snapshot.pods_with_cgroups = Attempt([this] { return cgroups_.ListUids(); });
  if (!snapshot.pods) snapshot.logged_names = NamesFromLogFolders(root_);
  snapshot.taken = std::chrono::steady_clock::now();
  snapshot.wall_time = WallClockNow();
}

}  // namespace nodeledger
