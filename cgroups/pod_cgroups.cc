#include "cgroups/pod_cgroups.h"

#include <fcntl.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "accounting/usage/usage.h"
#include "cgroups/names.h"
#include "cgroups/pod_tree.h"
#include "support/descriptors.h"
#include "support/files.h"

namespace nodeledger::cgroups {
namespace {

template <typename T>
const T* Find(const std::map<std::string, T>& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

class Pass {
 public:
  Pass(const Mounts& mounts, int walked, const std::string& kubelet_root, IdleReading reading, IdlePods idle_before)
      : reader_(mounts, kubelet_root),
        reading_(reading),
        walked_(walked),
        oom_kills_are_local_(!mounts[kMemoryController].is_v2),
        kata_(FindKataOverheads(walked)),
        idle_before_(std::move(idle_before)) {}

  IdlePods TakeIdlePods() { return std::move(idle_); }

  std::optional<PodCgroup> ReadPod(const std::string& uid, const PodFolder& folder, const PodCgroup* earlier) {
    std::vector<std::string> names;
    std::optional<CgroupSample> total = ReadTotal(folder.path, earlier == nullptr ? nullptr : &earlier->total, names);
    if (!total) return std::nullopt;
    PodCgroup pod{.qos = folder.qos, .total = std::move(*total)};
    for (const std::string& name : names) {
      if (const auto id = ContainerOfFolder(name)) AddContainer(pod, earlier, *id, JoinPath(folder.path, name), false);
    }
    // If the pod looks empty, its containers may be outside its cgroup. Having a child does not rule that out: CRI-O
    // leaves an empty folder for the sandbox even when its runtime puts everything elsewhere.
    if (pod.children.empty() || pod.total.cpu_time == Duration()) {
      if (!strays_) strays_ = FindStrayContainers(walked_);
      for (const auto& [id, path] : (*strays_)[uid]) AddContainer(pod, earlier, id, path, true);
    }
    for (const auto& [id, child] : pod.children) {
      if (const auto overhead = kata_.find(id); overhead != kata_.end())
        pod.overhead = reader_.Read(overhead->second, nullptr, reading_, names);
      if (oom_kills_are_local_ && !pod.total.is_carried_over && !child.outside_pod && pod.total.oom_kills)
        *pod.total.oom_kills += child.oom_kills.value_or(0);
    }
    return pod;
  }

 private:
  std::optional<CgroupSample> ReadTotal(const std::string& path, const CgroupSample* earlier,
                                        std::vector<std::string>& subfolders) {
    IdlePods::node_type kept = idle_before_.extract(path);
    if (kept && reading_ == IdleReading::kNothing && earlier != nullptr && earlier->path == path) {
      if (std::optional<CgroupSample> same = reader_.ReadIfIdle(*earlier, kept.mapped())) {
        subfolders = kept.mapped().subfolders;
        idle_.insert(std::move(kept));
        return same;
      }
      kept = {};
    }
    std::optional<CgroupSample> total = reader_.Read(path, earlier, reading_, subfolders);
    const bool has_room = idle_.size() + idle_before_.size() < most_idle_;
    if (total && (kept || (total->is_carried_over && has_room))) {
      ActivityFiles& files = idle_[path] = kept ? std::move(kept.mapped()) : reader_.OpenActivity(path);
      files.subfolders = subfolders;
    }
    return total;
  }

  void AddContainer(PodCgroup& pod, const PodCgroup* earlier, const std::string& id, const std::string& path,
                    bool outside_pod) {
    std::vector<std::string> inner;
    const CgroupSample* before = earlier == nullptr ? nullptr : Find(earlier->children, id);
    // A pod's counters include those of its containers, so these are idle if the pod is.
    const bool is_idle = pod.total.is_carried_over && !outside_pod && before != nullptr && before->path == path;
    std::optional<CgroupSample> sample = is_idle ? CarriedOver(*before, pod.total.taken) : std::nullopt;
    if (!sample) sample = reader_.Read(path, before, reading_, inner);
    if (!sample) return;
    if (!sample->is_carried_over && inner.size() == 1 && ContainerOfFolder(inner[0]))
      reader_.ApplyInnerLimits(JoinPath(path, inner[0]), *sample);
    sample->outside_pod = outside_pod;
    pod.children[id] = std::move(*sample);
  }

  SampleReader reader_;
  IdleReading reading_;
  int walked_;
  bool oom_kills_are_local_;
  ContainerFolders kata_;
  IdlePods idle_before_;  // those that this pass has not come to yet
  IdlePods idle_;
  std::size_t most_idle_ = QuarterOfDescriptors() / 2;
  std::optional<std::map<std::string, ContainerFolders>> strays_;  // searched for only if some pod looks empty
};

}  // namespace

PodCgroups::Tree PodCgroups::Locate() {
  Tree tree = tree_.Get();
  if (!tree.roots.empty() && IsFolder(JoinPath(tree.walked, tree.roots.front()))) return tree;
  tree = {.mounts = FindMounts(root_)};
  for (const Controller controller : {kCpuAccounting, kCpuController, kMemoryController}) {
    const std::string& path = tree.mounts.at(controller).path;
    if (path.empty() || path == tree.walked) continue;
    tree.walked = path;
    tree.roots = FindKubeletRoots(OpenFolder(AT_FDCWD, path).get());
    if (tree.roots.empty()) continue;
    tree_.Set(tree);
    return tree;
  }
  throw std::runtime_error("no kubepods cgroup under " + JoinPath(root_, "sys/fs/cgroup") +
                           "; is a kubelet running here, and is the host's cgroup tree mounted there?");
}

std::set<std::string> PodCgroups::ListUids() {
  const Tree tree = Locate();
  std::set<std::string> uids;
  for (const auto& [uid, folder] : FindPods(OpenFolder(AT_FDCWD, tree.walked).get(), tree.roots)) uids.insert(uid);
  return uids;
}

std::map<std::string, PodCgroup> PodCgroups::ReadAll(const CgroupPass* earlier, IdleReading reading) {
  Tree tree = Locate();
  const UniqueFd walked = OpenFolder(AT_FDCWD, tree.walked);
  IdlePods idle_before = idle_pods_.With([](IdlePods& idle) { return std::exchange(idle, {}); });
  // Look for the roots again: a kubelet that changes its cgroup driver creates a second root and leaves the first.
  if (std::vector<std::string> roots = FindKubeletRoots(walked.get()); !roots.empty() && roots != tree.roots) {
    tree.roots = std::move(roots);
    tree_.Set(tree);
  }
  Pass pass(tree.mounts, walked.get(), tree.roots.front(), reading, std::move(idle_before));
  std::map<std::string, PodCgroup> pods;
  for (const auto& [uid, folder] : FindPods(walked.get(), tree.roots)) {
    const PodCgroup* before = earlier == nullptr ? nullptr : Find(earlier->pods, uid);
    if (std::optional<PodCgroup> pod = pass.ReadPod(uid, folder, before)) pods.emplace(uid, std::move(*pod));
  }
  idle_pods_.Set(pass.TakeIdlePods());
  return pods;
}

std::map<std::string, CgroupSample> PodCgroups::ReadOutsidePods() {
  const Tree tree = Locate();
  SampleReader reader(tree.mounts, tree.roots.front());
  std::map<std::string, CgroupSample> samples;
  for (const std::string& path : FindHostCgroups(OpenFolder(AT_FDCWD, tree.walked).get(), tree.roots)) {
    CgroupSample& sample = samples['/' + path] = reader.ReadLoad(path);
    // On cgroup v2, a cgroup without a cpuset of its own has its parent's.
    for (std::string parent = FolderOf(path); !sample.cpus && parent != "."; parent = FolderOf(parent))
      sample.cpus = reader.CpusetOf(parent);
  }
  return samples;
}

std::optional<Duration> PodCgroups::ReadNodeCpuTime() {
  const Tree tree = Locate();
  std::optional<Duration> total = Duration();
  for (const std::string& root : tree.roots) total = Sum(total, ReadCpuTime(tree.mounts[kCpuAccounting], root));
  return total;
}

Mount PodCgroups::CpuMount() { return Locate().mounts[kCpuAccounting]; }

}  // namespace nodeledger::cgroups
