// One pass over 250 real cgroups, against a bare loop that reads the same files. Needs root.

#include <benchmark/benchmark.h>
#include <fcntl.h>

#include <filesystem>
#include <fstream>

#include "cgroups/pod_cgroups.h"
#include "support/files.h"

namespace nodeledger {
namespace {

namespace fs = std::filesystem;
using std::chrono::steady_clock;

constexpr int kMeasuredPods = 83;  // with two children each, and one pod more without: 250 cgroups

const std::vector<std::string>& FilesOf(cgroups::Controller controller, bool is_v2) {
  using Files = std::array<std::vector<std::string>, cgroups::kControllerCount>;
  static const Files kV1 = {
      {{"cpu.stat", "cpu.cfs_period_us", "cpu.cfs_quota_us"},
       {"cpuacct.usage", "cpuacct.usage_percpu"},
       {"cpuset.effective_cpus"},
       {"memory.limit_in_bytes", "memory.usage_in_bytes", "memory.stat", "memory.oom_control", "memory.numa_stat"},
       {"hugetlb.2MB.usage_in_bytes", "hugetlb.1GB.usage_in_bytes"}}};
  static const Files kV2 = {{{"cpu.stat", "cpu.max", "cpu.pressure", "memory.pressure", "io.pressure"},
                             {},
                             {"cpuset.cpus.effective"},
                             {"memory.max", "memory.current", "memory.stat", "memory.events", "memory.numa_stat"},
                             {"hugetlb.2MB.current", "hugetlb.1GB.current"}}};
  return (is_v2 ? kV2 : kV1).at(controller);
}

// A kubelet's tree below a cgroup of our own in each hierarchy, and a root folder in which it looks like the host's.
class RealTree {
 public:
  RealTree() : root_(fs::temp_directory_path() / ("nodeledger-benchmark-" + std::to_string(getpid()))) {}
  RealTree(const RealTree&) = delete;
  RealTree& operator=(const RealTree&) = delete;
  ~RealTree() {
    std::for_each(created_.rbegin(), created_.rend(), [](const fs::path& cgroup) { rmdir(cgroup.c_str()); });
    std::error_code ignored;
    fs::remove_all(root_, ignored);
  }

  void Create() {
    const cgroups::Mounts mounts = cgroups::FindMounts("/");
    for (std::size_t i = 0; i < mounts.size(); ++i) {
      const cgroups::Mount& mount = mounts.at(i);
      if (mount.path.empty()) continue;
      const fs::path own = mount.path / root_.filename();
      if (!fs::exists(own)) Populate(own, mount.is_v2);
      const bool is_unified = mount.is_v2 && mount == mounts[cgroups::kCpuController];
      const fs::path link =
          is_unified ? root_ / "sys/fs/cgroup" : root_ / "sys/fs/cgroup" / fs::path(mount.path).filename();
      fs::create_directories(link.parent_path());
      if (!fs::exists(link)) fs::create_directory_symlink(own, link);
      AddFiles(own, FilesOf(static_cast<cgroups::Controller>(i), mount.is_v2));
    }
  }

  [[nodiscard]] std::string root() const { return root_; }
  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }

 private:
  void Populate(const fs::path& own, bool is_v2) {
    const auto add = [&](const fs::path& cgroup) {
      fs::create_directory(cgroup);
      created_.push_back(cgroup);
      if (is_v2) std::ofstream(cgroup / "cgroup.subtree_control") << "+" << JoinControllers(cgroup);
    };
    add(own);
    add(own / "kubepods");
    for (int pod = 0; pod <= kMeasuredPods; ++pod) {
      const fs::path folder = own / "kubepods" / ("pod" + std::to_string(pod));
      add(folder);
      for (int child = 0; child < 2 && pod < kMeasuredPods; ++child) add(folder / std::to_string(child));
    }
  }

  static std::string JoinControllers(const fs::path& cgroup) {
    std::string joined;
    for (const char c : ReadFile(cgroup / "cgroup.controllers")) joined += c == ' ' ? " +" : std::string(1, c);
    return joined;
  }

  void AddFiles(const fs::path& own, const std::vector<std::string>& names) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(own / "kubepods")) {
      for (const std::string& name : names) {
        if (entry.is_directory() && fs::exists(entry.path() / name)) files_.push_back(entry.path() / name);
      }
    }
  }

  fs::path root_;
  std::vector<fs::path> created_;
  std::vector<std::string> files_;
};

void ReadBare(const std::vector<std::string>& files) {
  std::array<char, 8192> buffer{};
  for (const std::string& path : files) {
    const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    benchmark::DoNotOptimize(read(file.get(), buffer.data(), buffer.size()));
  }
}

// The two take turns, so that a busy machine slows both alike.
void CgroupPassOver250(benchmark::State& state) {
  RealTree tree;
  cgroups::PodCgroups cgroups(tree.root());
  if (const auto found = Attempt([&] { return tree.Create(), cgroups.ListUids(); }); !found) {
    return state.SkipWithError(found.error().c_str());
  }
  std::chrono::duration<double> ours{};
  std::chrono::duration<double> bare{};
  while (state.KeepRunning()) {
    const steady_clock::time_point start = steady_clock::now();
    if (cgroups.ReadAll().size() != kMeasuredPods + 1) return state.SkipWithError("the pass missed some pods");
    const steady_clock::time_point between = steady_clock::now();
    ReadBare(tree.files());
    ours += between - start;
    bare += steady_clock::now() - between;
    state.SetIterationTime(std::chrono::duration<double>(between - start).count());
  }
  state.counters["files"] = static_cast<double>(tree.files().size());
  state.counters["times_bare_loop"] = ours / bare;
}
BENCHMARK(CgroupPassOver250)->UseManualTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace nodeledger
