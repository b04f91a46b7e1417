#include "collectors/usage/cpu_sampler.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <zone_ticks.skel.h>

#include <system_error>

#include "accounting/usage/cpu_split.h"
#include "collectors/usage/zone_ticks.h"
#include "support/handle.h"
#include "support/unique_fd.h"

namespace nodeledger {
namespace {

constexpr std::uint32_t kMostCgroups = 2048;

std::string Explain(const std::string& what, int error) {
  const bool is_about_rights = error == EPERM || error == EACCES;
  return what + ": " + std::generic_category().message(error) +
         (is_about_rights
              ? "; it needs CAP_BPF and CAP_PERFMON, and on Debian's kernels kernel.perf_event_paranoid at 2 or less"
              : "; it needs Linux 6.1 or later, with BPF and perf events");
}

// Closing the event detaches the program.
UniqueFd AttachToCpuClock(int cpu, int program) {
  perf_event_attr clock{.type = PERF_TYPE_SOFTWARE, .size = sizeof clock, .config = PERF_COUNT_SW_CPU_CLOCK};
  clock.sample_period = std::nano::den / kSamplerHertz;  // NOLINT(*-union-access)
  UniqueFd event(static_cast<int>(syscall(SYS_perf_event_open, &clock, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
  if (!event || ioctl(event.get(), PERF_EVENT_IOC_SET_BPF, program) != 0) {
    throw std::runtime_error(Explain("cannot sample CPU " + std::to_string(cpu), errno));
  }
  return event;
}

void Destroy(zone_ticks* skeleton) { zone_ticks__destroy(skeleton); }

}  // namespace

struct CpuSampler::Program {
  Handle<zone_ticks, Destroy> skeleton;
  std::map<int, UniqueFd> clocks;  // by CPU

  [[nodiscard]] int map() const { return bpf_map__fd(skeleton->maps.ticks); }
};

CpuSampler::CpuSampler(ZoneSet zones) : zones_(std::move(zones)), program_(std::make_unique<Program>()) {
  libbpf_set_print(nullptr);  // the error that we return says enough, and says it once
  program_->skeleton.reset(zone_ticks__open());
  if (!program_->skeleton) throw std::runtime_error(Explain("cannot open the BPF sampler", errno));
  bpf_map__set_max_entries(program_->skeleton->maps.ticks, kMostCgroups * zones_.size());
  if (const int error = zone_ticks__load(program_->skeleton.get()); error != 0) {
    throw std::runtime_error(Explain("cannot load the BPF sampler", -error));
  }
}

CpuSampler::~CpuSampler() = default;

void CpuSampler::SampleOnly(const Result<CpuSet>& cpus) {
  const std::lock_guard lock(mutex_);
  std::erase_if(program_->clocks, [&cpus](const auto& clock) { return !cpus || !cpus->Contains(clock.first); });
  status_ = cpus.status();
  try {
    for (const int cpu : cpus ? *cpus : CpuSet()) {
      if (program_->clocks.contains(cpu)) continue;
      program_->clocks.emplace(cpu, AttachToCpuClock(cpu, bpf_program__fd(program_->skeleton->progs.count_tick)));
    }
  } catch (const std::runtime_error& error) {
    status_ = Failure{error.what()};
    program_->clocks.clear();  // ticks from some CPUs only would be of no use
  }
  had_gap_ = had_gap_ || (!status_ && !followed_.empty());
}

// Adds the cgroup's counts to `ticks`, and starts counting if the cgroup is new. False if the BPF map is full.
bool CpuSampler::Follow(std::uint64_t cgroup_id, ZoneTicks& ticks) {
  for (const int zone : zones_) {
    const ZoneTickKey key{cgroup_id, static_cast<std::uint64_t>(zone)};
    std::uint64_t count = 0;
    if (bpf_map_lookup_elem(program_->map(), &key, &count) != 0 &&
        bpf_map_update_elem(program_->map(), &key, &count, BPF_NOEXIST) != 0) {
      return false;
    }
    ticks[zone] += count;
  }
  return true;
}

void CpuSampler::Forget(std::uint64_t cgroup_id) {
  for (const int zone : zones_) {
    const ZoneTickKey key{cgroup_id, static_cast<std::uint64_t>(zone)};
    bpf_map_delete_elem(program_->map(), &key);
  }
}

Result<std::map<std::string, ZoneTicks>> CpuSampler::Count(const std::map<std::string, PodCgroup>& pods) {
  const std::lock_guard lock(mutex_);
  std::set<std::uint64_t> gone = std::exchange(followed_, {});
  std::map<std::string, ZoneTicks> counts;
  for (const auto& [uid, pod] : pods) {
    std::vector<std::uint64_t> parts = {pod.total.inode};
    if (pod.overhead) parts.push_back(pod.overhead->inode);
    for (const auto& [id, child] : pod.children) {
      if (child.outside_pod) parts.push_back(child.inode);
    }
    ZoneTicks ticks;
    bool complete = true;
    for (const std::uint64_t part : parts) {
      gone.erase(part);
      followed_.insert(part);
      complete = Follow(part, ticks) && complete;
    }
    if (complete) counts.emplace(uid, std::move(ticks));
  }
  for (const std::uint64_t cgroup_id : gone) Forget(cgroup_id);
  if (!status_) return status_.failure();
  if (std::exchange(had_gap_, false)) counts.clear();
  return counts;
}

}  // namespace nodeledger
