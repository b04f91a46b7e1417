#include "accounting/usage/cgroup_load.h"

namespace nodeledger {

std::optional<double> CgroupLoad::On(const CpuSet& some) const {
  if (!cpu) return std::nullopt;
  if (is_counted_by_cpu) {
    double sum = 0;
    for (const auto& [id, share] : by_cpu) sum += some.Contains(id) ? share : 0;
    return sum;
  }
  if (cpus && some.Includes(*cpus)) return cpu;
  return cpus && !some.Intersects(*cpus) ? std::optional(0.0) : std::nullopt;
}

CgroupLoad LoadOf(const CgroupWindow& window) {
  const CgroupSample& later = window.later();
  const CgroupSample* earlier = window.earlier();
  CgroupLoad load{.cpus = later.cpus};
  if (earlier == nullptr || !earlier->cpu_time || !later.cpu_time || later.cpu_time < earlier->cpu_time) return load;
  const double seconds = Seconds(later.taken - earlier->taken);
  load.cpu = Seconds(*later.cpu_time - *earlier->cpu_time) / seconds;
  const std::vector<Duration>& times = later.cpu_time_by_cpu;
  load.is_counted_by_cpu = !times.empty() && times.size() == earlier->cpu_time_by_cpu.size();
  for (std::size_t cpu = 0; load.is_counted_by_cpu && cpu < times.size(); ++cpu) {
    const Duration spent = times[cpu] - earlier->cpu_time_by_cpu[cpu];
    if (spent > Duration()) load.by_cpu[static_cast<int>(cpu)] = Seconds(spent) / seconds;
  }
  return load;
}

MemoryByZone UnreclaimableMemoryOf(const CgroupSample& sample) {
  MemoryByZone memory;
  const auto add = [&memory](const std::string& resource, const std::map<int, std::uint64_t>& by_zone) {
    for (const auto& [zone, bytes] : by_zone) {
      if (bytes != 0) memory[{zone, resource}] += bytes;
    }
  };
  if (sample.anonymous_by_zone) add(kMemory, *sample.anonymous_by_zone);
  add(kMemory, sample.shmem_by_zone);
  for (const auto& [resource, by_zone] : sample.hugepages_by_zone) add(resource, by_zone);
  return memory;
}

}  // namespace nodeledger
