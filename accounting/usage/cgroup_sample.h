#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "accounting/pods/pod.h"
#include "accounting/usage/use.h"
#include "accounting/values/id_set.h"
#include "accounting/values/quantity.h"
#include "base/result.h"
#include "base/time.h"

// Raw readings of cgroups. Rates come from two of them: see usage.h.

namespace nodeledger {

// The smallest CFS quota that the kernel accepts, and the step to which systemd rounds a CPU limit up.
inline constexpr std::chrono::microseconds kSmallestQuota{1000};
inline constexpr Quantity kSystemdQuotaStep = Quantity::Millis(10);

// Pressure stall information (PSI): the time in which at least one task waited for the resource.
struct Stall {
  std::uint32_t basis_points = 0;  // hundredths of a percent of the last ten seconds
  Duration total{};
};

// Each figure is empty where its file is missing or does not parse.
struct CgroupSample {
  std::string path;  // relative to the cgroup mount
  std::uint64_t inode = 0;
  Instant taken;
  bool outside_pod = false;      // the runtime put this container's cgroup outside the kubelet's tree
  bool is_carried_over = false;  // CPU time and memory use are unchanged, so the rest is from an earlier reading

  std::optional<Duration> cpu_time;
  std::vector<Duration> cpu_time_by_cpu;  // cgroup v1 only
  std::optional<std::uint64_t> periods;
  std::optional<std::uint64_t> throttled_periods;
  std::optional<Limit> cpu_limit;
  Duration cpu_period{};
  std::optional<CpuSet> cpus;

  std::optional<std::uint64_t> memory_usage;
  std::optional<std::uint64_t> working_set;
  std::optional<std::uint64_t> oom_kills;
  std::optional<Limit> memory_limit;
  std::optional<std::map<int, std::uint64_t>> memory_by_zone;  // anonymous and file pages
  std::optional<std::map<int, std::uint64_t>> anonymous_by_zone;
  std::map<int, std::uint64_t> shmem_by_zone;      // empty on cgroup v1, which counts it as anonymous
  std::map<std::string, std::uint64_t> hugepages;  // bytes in use, by resource name
  std::map<std::string, std::map<int, std::uint64_t>> hugepages_by_zone;  // of the sizes in use; needs Linux 5.16

  std::map<std::string, Stall> pressure;  // cpu, memory, io
};

struct PodCgroup {
  Qos qos = Qos::kBestEffort;
  CgroupSample total;                            // includes the children that are not `outside_pod`
  std::map<std::string, CgroupSample> children;  // containers and the sandbox, by runtime id
  std::optional<CgroupSample> overhead;          // Kata's overhead cgroup, which is outside the pod's cgroup
};

// Ticks of the CPU sampler so far, by zone.
using ZoneTicks = std::map<int, std::uint64_t>;

// The containers' use as the kubelet reports it, by the kubelet's pod UID and then by container name.
using ReportedPods = std::map<std::string, std::map<std::string, Use>>;

// When a pod's cgroup was created and removed, as far as that was seen, and a reading of its CPU time.
struct PodLife {
  std::optional<Instant> began;
  std::optional<Instant> ended;
  Instant read;
  std::optional<Duration> cpu_time;
  std::uint64_t inode = 0;  // 0 if unknown
};

// One pass over the node. Maps are keyed by the kubelet's pod UID.
struct CgroupPass {
  Instant taken;
  std::map<std::string, PodCgroup> pods;
  std::map<std::string, PodLife> lives;   // of the pods that began or ended since the last pass
  std::optional<Duration> node_cpu_time;  // of the kubelet's whole tree, which includes the pods that have ended
  bool sampler_wanted = false;            // cgroup v2, several zones, and not switched off
  Result<std::map<std::string, ZoneTicks>> ticks;
  Result<ReportedPods> reported = ReportedPods();  // fetched only if some container has no host cgroup
};

}  // namespace nodeledger
