#include "accounting/pods/pod_findings.h"

#include <algorithm>

namespace nodeledger {
namespace {

constexpr Quantity kLargestPage = Quantity::Bytes(64ULL << 10U);

// Smaller amounts are not reported: such overhead is the pause container, and such remote memory is a few stray pages.
constexpr Quantity kNegligibleCpu = Quantity::Millis(10);
constexpr Quantity kNegligibleMemory = Quantity::Bytes(4ULL << 20U);
constexpr int kRemoteShareDivisor = 10;

std::string Describe(const Limit& limit) { return limit.amount() ? limit.amount()->ToString() : "none"; }

Limit LimitOf(const ResourceList& limits, const char* name) {
  const Quantity amount = limits.OrZero(name);
  return amount.IsZero() ? Limit::Unlimited() : Limit(amount);
}

// True if `enforced` matches `declared`, allowing for the kernel's minimum CFS quota and for systemd rounding it up.
bool EnforcesCpu(const CgroupSample& cgroup, const Limit& enforced, const Limit& declared) {
  if (!enforced.amount() || !declared.amount()) return enforced == declared;
  const Quantity smallest = cgroup.cpu_period <= Duration() ? Quantity() : CpuRate(kSmallestQuota, cgroup.cpu_period);
  // The first comparison also keeps a huge declared limit from overflowing when it is rounded.
  return *enforced.amount() + StepOf(kCpu) > *declared.amount() &&
         *enforced.amount() <= std::max(*declared.amount(), smallest).RoundedUpTo(kSystemdQuotaStep);
}

// True if `enforced` matches `declared`, allowing for the kernel rounding it down to whole pages.
bool EnforcesMemory(const Limit& enforced, const Limit& declared) {
  if (!enforced.amount() || !declared.amount()) return enforced == declared;
  return *enforced.amount() + kLargestPage > *declared.amount() &&
         *enforced.amount() <= declared.amount()->RoundedUpTo(StepOf(kMemory));
}

// Koordinator's batch and mid pods state their limits as resources of its own, which koordlet writes to their cgroups.
ResourceList KoordinatorLimits(const Container& container) {
  ResourceList limits;
  for (const std::string tier : {"kubernetes.io/batch-", "kubernetes.io/mid-"}) {
    if (const auto millicores = container.spec.limits.Find(tier + kCpu))
      limits[kCpu] = Quantity::Nanos(millicores->nanos() / 1000);
    if (const auto bytes = container.spec.limits.Find(tier + kMemory)) limits[kMemory] = *bytes;
  }
  return limits;
}

// Koordlet limits the pod only by what all its containers limit. It leaves init containers out.
ResourceList KoordinatorLimits(const Pod& pod) {
  ResourceList limits;
  for (const char* name : {kCpu, kMemory}) {
    std::optional<Quantity> sum = Quantity();
    for (const Container& container : pod.containers) {
      if (container.role == Container::Role::kApp) sum = Sum(sum, KoordinatorLimits(container).Find(name));
    }
    if (sum) limits[name] = *sum;
  }
  return limits;
}

class PodChecker {
 public:
  PodChecker(const Snapshot& snapshot, const PodEntry& entry, Findings& findings)
      : snapshot_(snapshot), entry_(entry), pod_(*entry.pod), findings_(findings) {}

  void CheckLimits() const {
    if (pod_.resize_pending || pod_.resize_infeasible) return;
    // The pod has a limit only if it sets one itself or every container does.
    ResourceList pod_limits;
    for (const char* name : {kCpu, kMemory}) {
      const auto is_limited = [name](const Container& c) { return !c.spec.limits.OrZero(name).IsZero(); };
      if (entry_.effective && (pod_.pod_level.limits.Find(name) || std::ranges::all_of(pod_.containers, is_limited))) {
        pod_limits[name] = entry_.effective->limits.OrZero(name);
      }
    }
    CgroupSample uncapped = *entry_.measured.sample;
    if (entry_.enforcement.cap && !entry_.enforcement.is_dry_run) uncapped.cpu_limit.reset();
    CompareLimits("the pod", uncapped, pod_limits, KoordinatorLimits(pod_));
    for (std::size_t i = 0; i < entry_.containers.size(); ++i) {
      const CgroupSample* cgroup = entry_.containers[i].measured.sample;
      if (cgroup == nullptr) continue;
      ResourceList limits = pod_.pod_level.limits;  // a container without a limit is given the pod's
      for (const auto& [name, amount] : pod_.containers[i].spec.limits) limits[name] = amount;
      CompareLimits("container " + entry_.containers[i].name, *cgroup, limits, KoordinatorLimits(pod_.containers[i]));
    }
  }

  void CheckCpusets(const CpuSet& all_exclusive) const {
    for (const ContainerEntry& container : entry_.containers) {
      const CgroupSample* cgroup = container.measured.sample;
      if (cgroup == nullptr || !cgroup->cpus || !entry_.exclusive_cpus) continue;
      const std::string runs = "container " + container.name + " may run on CPU " + cgroup->cpus->ToString();
      const CpuSet trespass = (*cgroup->cpus & all_exclusive) - *entry_.exclusive_cpus;
      if (!container.exclusive_cpus.empty() && container.exclusive_cpus != *cgroup->cpus) {
        Report("cpuset-mismatch", runs + ", but the kubelet gave it " + container.exclusive_cpus.ToString());
      } else if (!trespass.empty()) {
        Report("cpuset-mismatch", runs + ", but " + trespass.ToString() + " is exclusive to another pod");
      }
    }
  }

  // Checks only anonymous memory, because page cache stays in the zone where a file was first read.
  void CheckRemoteMemory() const {
    for (const ContainerEntry& container : entry_.containers) {
      const CgroupSample* cgroup = container.measured.sample;
      if (entry_.containers.size() == 1) cgroup = entry_.measured.sample;
      if (container.exclusive_cpus.empty() || cgroup == nullptr || !cgroup->anonymous_by_zone) continue;
      ZoneSet home = snapshot_.topology->ZonesOf(container.exclusive_cpus);
      for (const NumaNode& zone : snapshot_.topology->nodes) {
        if (zone.is_emulated) home.Insert(zone.id);
      }
      Quantity total;
      Quantity remote;
      for (const auto& [zone, bytes] : *cgroup->anonymous_by_zone) {
        total += Quantity::Bytes(bytes);
        if (!home.Contains(zone)) remote += Quantity::Bytes(bytes);
      }
      if (remote <= kNegligibleMemory || remote * kRemoteShareDivisor <= total) continue;
      Report("remote-memory", "container " + container.name + " is pinned to zone " + home.ToString() + ", but " +
                                  remote.ToString() + " of its " + total.ToString() + " of memory is elsewhere");
    }
  }

  void CheckOverhead() const {
    if (pod_.runtime_class.empty() && pod_.overhead.empty()) return;
    const auto compare = [this](const char* name, std::optional<Quantity> measured, Quantity negligible) {
      const Quantity declared = pod_.overhead.OrZero(name);
      if (!measured || *measured - negligible <= declared) return;
      Report("overhead-exceeded", std::string(name) + " overhead measures " +
                                      measured->RoundedUpTo(StepOf(name)).ToString() + ", but RuntimeClass " +
                                      pod_.runtime_class + " declares " + declared.ToString());
    };
    compare(kCpu, entry_.overhead.cpu, kNegligibleCpu);
    compare(kMemory, entry_.overhead.memory, kNegligibleMemory);
  }

 private:
  void Report(const char* code, std::string message) const {
    findings_.push_back({Severity::kWarning, code, entry_.Subject(), std::move(message)});
  }

  // The kubelet sets no CFS quota if cpuCFSQuota is off. Newer ones set none on pods with exclusive CPUs, and under
  // older ones a RuntimeClass of CRI-O can do the same.
  [[nodiscard]] bool MayLackCpuQuota() const {
    const Result<KubeletConfig>& config = snapshot_.kubelet.config;
    if (config && !config->cpu_cfs_quota) return true;
    if (config && pod_.runtime_class.empty() && !snapshot_.Rules().lifts_quota_of_pinned_pods) return false;
    return entry_.exclusive_cpus ? !entry_.exclusive_cpus->empty() : pod_.qos == Qos::kGuaranteed;
  }

  // Either the kubelet's `limits` or those of Koordinator may be in force.
  void CompareLimits(const std::string& who, const CgroupSample& cgroup, const ResourceList& limits,
                     const ResourceList& of_koordinator) const {
    const auto compare = [&](const char* name, const Limit& enforced, const auto& matches) {
      const Limit declared = LimitOf(of_koordinator.Find(name) ? of_koordinator : limits, name);
      if (matches(declared) || matches(LimitOf(limits, name))) return;
      Report("limit-mismatch", "the kernel enforces a " + std::string(name) + " limit of " + Describe(enforced) +
                                   " on " + who + ", but its spec says " + Describe(declared));
    };
    if (const auto& cpu = cgroup.cpu_limit; cpu && (cpu->amount() || !MayLackCpuQuota()))
      compare(kCpu, *cpu, [&](const Limit& declared) { return EnforcesCpu(cgroup, *cpu, declared); });
    if (const auto& memory = cgroup.memory_limit)
      compare(kMemory, *memory, [&](const Limit& declared) { return EnforcesMemory(*memory, declared); });
  }

  const Snapshot& snapshot_;
  const PodEntry& entry_;
  const Pod& pod_;
  Findings& findings_;
};

}  // namespace

Findings CheckPods(const Snapshot& snapshot, const std::vector<PodEntry>& pods) {
  CpuSet all_exclusive;
  for (const PodEntry& entry : pods) all_exclusive |= entry.exclusive_cpus.value_or(CpuSet());
  Findings findings;
  for (const PodEntry& entry : pods) {
    if (entry.may_have_ended && !snapshot.pods) {
      findings.push_back(
          {Severity::kWarning, "phase-unknown", entry.Subject(),
           "the pod may have finished, which would free its allocations; only the API server can tell: " +
               snapshot.pods.error()});
    }
    if (!entry.effective || entry.measured.sample == nullptr || HasEnded(entry.pod->phase)) continue;
    const PodChecker checker(snapshot, entry, findings);
    checker.CheckLimits();
    checker.CheckCpusets(all_exclusive);
    checker.CheckOverhead();
    if (snapshot.topology) checker.CheckRemoteMemory();
  }
  return findings;
}

}  // namespace nodeledger
