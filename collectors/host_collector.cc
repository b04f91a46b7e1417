#include "collectors/host_collector.h"

#include <algorithm>

#include "support/text.h"
#include "support/wall_clock.h"

namespace nodeledger {
namespace {

// Returns pod names by UID. Every runtime keeps a pod's logs in a folder named <namespace>_<name>_<uid>.
std::map<std::string, PodName> NamesFromLogFolders(const std::string& root) {
  std::map<std::string, PodName> names;
  for (const FolderEntry& entry : ListFolder(JoinPath(root, "var/log/pods"))) {
    const std::vector<std::string_view> parts = Split(entry.name, '_');
    if (parts.size() == 3) names.emplace(parts[2], PodName{std::string(parts[0]), std::string(parts[1])});
  }
  return names;
}

// The zones need the cgroups for two things: to tell a real static pod from a pod with forged annotations, and to see
// whether a checkpointed pod that is missing from the pod cache still runs.
bool ZonesDependOnCgroups(const Snapshot& snapshot) {
  if (!snapshot.pods) return true;
  std::vector<std::string_view> cached;
  cached.reserve(snapshot.pods->size());
  for (const auto& pod : *snapshot.pods) {
    if (!pod->static_uid.empty()) return true;
    cached.emplace_back(pod->uid);
  }
  std::ranges::sort(cached);
  const auto has_stranger = [&cached](const auto& checkpoint) {
    return checkpoint && std::ranges::any_of(checkpoint->pods, [&cached](const auto& pod) {
             return !std::ranges::binary_search(cached, std::string_view(pod.first));
           });
  };
  const KubeletState& kubelet = snapshot.kubelet;
  return has_stranger(kubelet.cpu_checkpoint) || has_stranger(kubelet.memory_checkpoint) ||
         has_stranger(kubelet.device_checkpoint);
}

}  // namespace

void HostCollector::Collect(Snapshot& snapshot, const std::stop_token& stop, ScanDepth depth) {
  const bool thorough = depth == ScanDepth::kEverything;
  snapshot.topology = Attempt([&] { return topology_.Read(thorough); });
  const Node* node = snapshot.node ? &*snapshot.node : nullptr;
  std::optional<KubeletState> quick;
  if (depth == ScanDepth::kCheckpoints) quick = kubelet_.ReadWithoutList(node, stop);
  snapshot.kubelet = quick ? *std::move(quick) : kubelet_.Read(node, thorough, stop);
  const bool lists = thorough || !has_cgroups_ || ZonesDependOnCgroups(snapshot);
  snapshot.pods_with_cgroups = Attempt([&] { return lists ? cgroups_.ListUids() : std::set<std::string>(); });
  has_cgroups_ = snapshot.pods_with_cgroups.ok();
  if (!snapshot.pods) snapshot.logged_names = NamesFromLogFolders(root_);
  snapshot.taken = std::chrono::steady_clock::now();
  snapshot.wall_time = WallClockNow();
}

}  // namespace nodeledger
