#include "cgroups/sample_reader.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "cgroups/formats.h"
#include "support/files.h"
#include "support/text.h"

namespace nodeledger::cgroups {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kFirstBufferSize = 8192;

// A folder's link count is two plus the number of its subfolders. So the many folders without any need not be listed.
constexpr nlink_t kLinksOfLeaf = 2;

template <typename T>
std::optional<T> Least(const std::optional<T>& a, const std::optional<T>& b) {
  return a && b ? std::min(a, b) : std::max(a, b);
}

const char* CpuTimeFile(const Mount& mount) { return mount.is_v2 ? "cpu.stat" : "cpuacct.usage"; }
const char* MemoryUsageFile(const Mount& mount) { return mount.is_v2 ? "memory.current" : "memory.usage_in_bytes"; }

std::optional<Duration> ParseCpuTime(const Mount& mount, std::string_view text) {
  return mount.is_v2 ? ToDuration(ParseKeyed(text, "usage_usec"), 1us) : ToDuration(ParseCounter(text), 1ns);
}

// Invalid if the file is missing or forbidden.
UniqueFd OpenFile(int folder, const char* file) {
  if (folder < 0) return {};
  UniqueFd fd(openat(folder, file, O_RDONLY | O_CLOEXEC));
  if (!fd) ThrowIfExhausted(file);
  return fd;
}

// The files of a removed cgroup fail to read, but those of a copied tree would go on giving their old text.
bool IsLinked(const UniqueFd& file) {
  struct stat status {};
  return fstat(file.get(), &status) == 0 && status.st_nlink > 0;
}

bool IsAtRest(const CgroupSample& earlier, const CgroupSample& now) {
  return now.path == earlier.path && now.inode == earlier.inode && now.cpu_time == earlier.cpu_time &&
         now.memory_usage == earlier.memory_usage;
}

}  // namespace

SampleReader::SampleReader(const Mounts& mounts, const std::string& kubelet_root)
    : mounts_(mounts), buffer_(kFirstBufferSize, '\0') {
  for (std::size_t i = 0; i < mounts.size(); ++i) {
    if (!mounts.at(i).path.empty()) mount_fds_.at(i) = OpenFolder(AT_FDCWD, mounts.at(i).path);
  }
  for (const FolderEntry& entry : ListFolder(mount_fds_[kHugeTlb].get(), kubelet_root)) {
    std::string_view size = entry.name;
    if (!RemovePrefix(size, "hugetlb.") || !RemoveSuffix(size, mounts[kHugeTlb].is_v2 ? ".current" : ".usage_in_bytes"))
      continue;
    if (const auto bytes = ParsePageSize(size)) hugepage_files_.emplace_back(HugePagesName(*bytes), entry.name);
  }
}

int SampleReader::Folders::operator[](Controller controller) {
  const Mounts& mounts = reader_.mounts_;
  const auto first = static_cast<std::size_t>(std::ranges::find(mounts, mounts.at(controller)) - mounts.begin());
  const UniqueFd& mount = reader_.mount_fds_.at(first);
  std::optional<UniqueFd>& folder = opened_.at(first);
  if (!folder) folder = mount ? OpenFolder(mount.get(), path_) : UniqueFd();
  return folder->get();
}

std::optional<std::string_view> SampleReader::Text(int folder, const char* file) {
  return Text(OpenFile(folder, file));
}

std::optional<std::string_view> SampleReader::Text(const UniqueFd& file) {
  if (!file) return std::nullopt;
  while (true) {
    // The kernel generates each of these files in one piece, so a read that does not fill the buffer is complete.
    const ssize_t size = pread(file.get(), buffer_.data(), buffer_.size(), 0);
    if (size < 0) return std::nullopt;
    if (size < std::ssize(buffer_)) return std::string_view(buffer_).substr(0, size);
    buffer_.resize(2 * buffer_.size());
  }
}

std::optional<std::uint64_t> SampleReader::Counter(int folder, const char* file) {
  return ParseCounter(Text(folder, file).value_or(""));
}

// Reads CPU time and memory use, the two figures that show whether a cgroup has been active.
void SampleReader::ReadActivity(Folders& folders, CgroupSample& sample) {
  if (const Mount& mount = mounts_[kCpuAccounting]; mount.is_v2) {
    ReadCpuStat(folders, sample);
  } else {
    sample.cpu_time = ParseCpuTime(mount, Text(folders[kCpuAccounting], CpuTimeFile(mount)).value_or(""));
  }
  sample.taken = std::chrono::steady_clock::now();
  sample.memory_usage = Counter(folders[kMemoryController], MemoryUsageFile(mounts_[kMemoryController]));
}

void SampleReader::ReadCpuStat(Folders& folders, CgroupSample& sample) {
  const std::string_view stat = Text(folders[kCpuController], "cpu.stat").value_or("");
  if (mounts_[kCpuAccounting].is_v2) sample.cpu_time = ParseCpuTime(mounts_[kCpuAccounting], stat);
  sample.periods = ParseKeyed(stat, "nr_periods");
  sample.throttled_periods = ParseKeyed(stat, "nr_throttled");
}

void SampleReader::ReadCpuDetails(Folders& folders, CgroupSample& sample) {
  if (mounts_[kCpuAccounting].is_v2) return;
  sample.cpu_time_by_cpu = ParsePerCpu(Text(folders[kCpuAccounting], "cpuacct.usage_percpu").value_or(""));
  ReadCpuStat(folders, sample);
}

void SampleReader::ReadLimits(Folders& folders, CgroupSample& sample) {
  const int cpu = folders[kCpuController];
  std::optional<std::uint64_t> period;
  if (mounts_[kCpuController].is_v2) {
    std::string_view text = Text(cpu, "cpu.max").value_or("");
    const std::string_view quota = TakeUntil(text, ' ');
    period = ParseCounter(text);
    sample.cpu_limit = ParseCpuLimit(quota, period);
  } else {
    const std::string quota(Text(cpu, "cpu.cfs_quota_us").value_or(""));
    if (ParseCounter(quota)) period = Counter(cpu, "cpu.cfs_period_us");  // no limit needs no period
    sample.cpu_limit = ParseCpuLimit(quota, period);
  }
  sample.cpu_period = ToDuration(period, 1us).value_or(Duration());

  const char* memory_limit = mounts_[kMemoryController].is_v2 ? "memory.max" : "memory.limit_in_bytes";
  sample.memory_limit = ParseMemoryLimit(Text(folders[kMemoryController], memory_limit).value_or(""));
  ReadCpuset(folders, sample);
}

void SampleReader::ReadCpuset(Folders& folders, CgroupSample& sample) {
  const char* cpuset = mounts_[kCpuset].is_v2 ? "cpuset.cpus.effective" : "cpuset.effective_cpus";
  Result<CpuSet> cpus = CpuSet::Parse(Text(folders[kCpuset], cpuset).value_or(""));
  if (cpus && !cpus->empty()) sample.cpus = std::move(*cpus);
}

void SampleReader::ReadMemory(int folder, CgroupSample& sample) {
  const bool is_v2 = mounts_[kMemoryController].is_v2;
  const std::optional<std::uint64_t> usage = sample.memory_usage;
  if (const auto stat = Text(folder, "memory.stat"); usage) {
    const char* key = is_v2 ? "inactive_file" : "total_inactive_file";
    const std::optional<std::uint64_t> inactive = ParseKeyed(stat.value_or(""), key);
    // Like the kubelet, treat a missing key as no inactive cache. A garbled value leaves the working set unknown.
    const bool garbled = !inactive && stat && stat->find(key) != std::string_view::npos;
    if (!garbled) sample.working_set = *usage - std::min(*usage, inactive.value_or(0));
  }
  sample.oom_kills = ParseKeyed(Text(folder, is_v2 ? "memory.events" : "memory.oom_control").value_or(""), "oom_kill");
  ReadMemoryByZone(folder, sample);
}

void SampleReader::ReadMemoryByZone(int folder, CgroupSample& sample) {
  const bool is_v2 = mounts_[kMemoryController].is_v2;
  // cgroup v1 counts in pages, and only its "hierarchical_" lines include child cgroups.
  static const auto kPageBytes = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  const std::uint64_t unit = is_v2 ? 1 : kPageBytes;
  const std::string_view numa = Text(folder, "memory.numa_stat").value_or("");
  sample.anonymous_by_zone = ParseNumaLine(numa, is_v2 ? "anon" : "hierarchical_anon", unit);
  if (auto shmem = is_v2 ? ParseNumaLine(numa, "shmem", unit) : std::nullopt) {
    std::erase_if(*shmem, [](const auto& zone) { return zone.second == 0; });
    sample.shmem_by_zone = std::move(*shmem);
  }
  auto total = ParseNumaLine(numa, is_v2 ? "file" : "hierarchical_file", unit);
  if (!total || !sample.anonymous_by_zone) return;
  for (const auto& [zone, bytes] : *sample.anonymous_by_zone) (*total)[zone] += bytes;
  if (const auto locked = is_v2 ? std::nullopt : ParseNumaLine(numa, "hierarchical_unevictable", unit)) {
    for (const auto& [zone, bytes] : *locked) (*total)[zone] += bytes;
  }
  sample.memory_by_zone = std::move(total);
}

void SampleReader::ReadHugePages(Folders& folders, CgroupSample& sample) {
  for (const auto& [resource, file] : hugepage_files_) {
    const std::optional<std::uint64_t> bytes = Counter(folders[kHugeTlb], file.c_str());
    if (bytes) sample.hugepages[resource] = *bytes;
    if (bytes.value_or(0) == 0) continue;
    const std::string numa_file = file.substr(0, file.rfind('.')) + ".numa_stat";
    const std::string_view text = Text(folders[kHugeTlb], numa_file.c_str()).value_or("");
    if (auto by_zone = ParseNumaLine(text, mounts_[kHugeTlb].is_v2 ? "total" : "hierarchical_total", 1))
      sample.hugepages_by_zone[resource] = std::move(*by_zone);
  }
}

void SampleReader::ReadPressure(Folders& folders, CgroupSample& sample) {
  if (!mounts_[kCpuController].is_v2) return;
  using File = std::pair<const char*, const char*>;
  for (const auto& [resource, file] :
       {File("cpu", "cpu.pressure"), File("memory", "memory.pressure"), File("io", "io.pressure")}) {
    if (const auto stall = ParsePressure(Text(folders[kCpuController], file).value_or("")))
      sample.pressure[resource] = *stall;
  }
}

std::optional<CgroupSample> SampleReader::Read(const std::string& path, const CgroupSample* earlier,
                                               IdleReading reading, std::vector<std::string>& subfolders) {
  Folders folders(*this, path);
  // CPU rates come from the accounting hierarchy, so the inode of the folder there identifies the cgroup.
  const Controller main = folders[kCpuAccounting] >= 0   ? kCpuAccounting
                          : folders[kCpuController] >= 0 ? kCpuController
                                                         : kMemoryController;
  struct stat status {};
  if (fstat(folders[main], &status) != 0) {
    // A cgroup that we may not open still exists. Leaving it out would make it look new once we can read it.
    subfolders.clear();
    const auto has_it = [&path](const UniqueFd& mount) { return faccessat(mount.get(), path.c_str(), F_OK, 0) == 0; };
    return std::ranges::any_of(mount_fds_, has_it) ? std::optional(CgroupSample{.path = path}) : std::nullopt;
  }
  subfolders = status.st_nlink == kLinksOfLeaf ? std::vector<std::string>() : ListSubfolders(folders[main], "");

  CgroupSample sample{.path = path, .inode = status.st_ino};
  ReadActivity(folders, sample);
  const bool is_at_rest = earlier != nullptr && earlier->cpu_time && IsAtRest(*earlier, sample);
  if (is_at_rest && reading == IdleReading::kNothing) {
    if (std::optional<CgroupSample> same = CarriedOver(*earlier, sample.taken)) return same;
  }
  if (is_at_rest && !earlier->cpu_time_by_cpu.empty() && earlier->periods) {
    sample.cpu_time_by_cpu = earlier->cpu_time_by_cpu;
    sample.periods = earlier->periods;
    sample.throttled_periods = earlier->throttled_periods;
  } else {
    ReadCpuDetails(folders, sample);
  }
  ReadLimits(folders, sample);
  ReadPressure(folders, sample);
  ReadHugePages(folders, sample);
  ReadMemory(folders[kMemoryController], sample);
  const bool incomplete = !sample.cpu_time || !sample.working_set;
  if (incomplete && faccessat(mount_fds_.at(main).get(), path.c_str(), F_OK, 0) != 0) return std::nullopt;
  return sample;
}

ActivityFiles SampleReader::OpenActivity(const std::string& path) {
  Folders folders(*this, path);
  return {.cpu = OpenFile(folders[kCpuAccounting], CpuTimeFile(mounts_[kCpuAccounting])),
          .memory = OpenFile(folders[kMemoryController], MemoryUsageFile(mounts_[kMemoryController]))};
}

std::optional<CgroupSample> SampleReader::ReadIfIdle(const CgroupSample& earlier, const ActivityFiles& files) {
  struct stat status {};
  if (fstatat(mount_fds_[kCpuAccounting].get(), earlier.path.c_str(), &status, 0) != 0 ||
      status.st_nlink != kLinksOfLeaf + files.subfolders.size() || !IsLinked(files.cpu) || !IsLinked(files.memory))
    return std::nullopt;
  CgroupSample sample{.path = earlier.path, .inode = status.st_ino};
  sample.cpu_time = ParseCpuTime(mounts_[kCpuAccounting], Text(files.cpu).value_or(""));
  sample.taken = std::chrono::steady_clock::now();
  sample.memory_usage = ParseCounter(Text(files.memory).value_or(""));
  return IsAtRest(earlier, sample) ? CarriedOver(earlier, sample.taken) : std::nullopt;
}

CgroupSample SampleReader::ReadLoad(const std::string& path) {
  Folders folders(*this, path);
  struct stat status {};
  CgroupSample sample{.path = path, .inode = fstat(folders[kCpuAccounting], &status) == 0 ? status.st_ino : 0};
  ReadActivity(folders, sample);
  ReadCpuDetails(folders, sample);
  ReadCpuset(folders, sample);
  ReadHugePages(folders, sample);
  ReadMemoryByZone(folders[kMemoryController], sample);
  return sample;
}

std::optional<CpuSet> SampleReader::CpusetOf(const std::string& path) {
  Folders folders(*this, path);
  CgroupSample sample;
  ReadCpuset(folders, sample);
  return sample.cpus;
}

void SampleReader::ApplyInnerLimits(const std::string& inner_path, CgroupSample& sample) {
  Folders folders(*this, inner_path);
  CgroupSample inner;
  ReadLimits(folders, inner);
  if (inner.cpu_limit && inner.cpu_limit->amount() && !(sample.cpu_limit && *sample.cpu_limit < *inner.cpu_limit)) {
    ReadCpuStat(folders, inner);  // the kernel counts throttling in the cgroup that has the CFS quota
    sample.cpu_period = inner.cpu_period;
    sample.periods = inner.periods;
    sample.throttled_periods = inner.throttled_periods;
  }
  sample.cpu_limit = Least(sample.cpu_limit, inner.cpu_limit);
  sample.memory_limit = Least(sample.memory_limit, inner.memory_limit);
  if (inner.cpus) sample.cpus = inner.cpus;
}

std::optional<CgroupSample> CarriedOver(const CgroupSample& earlier, Instant now) {
  // The average of pressure keeps falling for a while after the last stall.
  const auto is_zero = [](const auto& stall) { return stall.second.basis_points == 0; };
  if (!earlier.cpu_time || !earlier.working_set || !std::ranges::all_of(earlier.pressure, is_zero)) return std::nullopt;
  std::optional sample = earlier;
  sample->taken = now;
  sample->is_carried_over = true;
  return sample;
}

std::optional<Duration> ReadCpuTime(const Mount& mount, const std::string& path) {
  return ParseCpuTime(mount, TryReadFile(JoinPath(JoinPath(mount.path, path), CpuTimeFile(mount))).value_or(""));
}

bool IsSampledFile(std::string_view name) {
  constexpr std::array<std::string_view, 19> kNames = {"cpu.stat",
                                                       "cpu.max",
                                                       "cpu.cfs_period_us",
                                                       "cpu.cfs_quota_us",
                                                       "cpu.pressure",
                                                       "cpuacct.usage",
                                                       "cpuacct.usage_percpu",
                                                       "cpuset.cpus.effective",
                                                       "cpuset.effective_cpus",
                                                       "io.pressure",
                                                       "memory.current",
                                                       "memory.usage_in_bytes",
                                                       "memory.max",
                                                       "memory.limit_in_bytes",
                                                       "memory.stat",
                                                       "memory.numa_stat",
                                                       "memory.events",
                                                       "memory.oom_control",
                                                       "memory.pressure"};
  const bool counts_huge_pages =
      name.starts_with("hugetlb.") &&
      (name.ends_with("B.current") || name.ends_with("B.usage_in_bytes") || name.ends_with("B.numa_stat"));
  return counts_huge_pages || std::ranges::count(kNames, name) != 0;
}

}  // namespace nodeledger::cgroups
