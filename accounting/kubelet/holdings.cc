#include "accounting/kubelet/holdings.h"

#include <algorithm>

#include "accounting/kubelet/implied_list.h"

namespace nodeledger {
namespace {

enum class Verdict { kHeld, kHeldForNow, kReleased };

// The kubelet frees the allocations of ended pods only once its pod sources are ready. If podresources lists none of
// the pods that the API server shows as running, the kubelet has not heard from the API server yet.
bool KubeletReleasesStaleHoldings(const KubeletState& kubelet, const std::vector<Holder>& holders) {
  if (!kubelet.pod_resources || kubelet.just_restarted) return false;
  bool any_running = false;
  for (const Holder& holder : holders) {
    if (holder.pod == nullptr || holder.IsStatic()) continue;
    if (holder.is_listed) return true;
    any_running = any_running || holder.pod->phase == Phase::kRunning;
  }
  return !any_running;
}

// The API server gives pods UUIDs. A static pod's UID is a hash without dashes.
bool IsFromApi(std::string_view uid) { return std::ranges::count(uid, '-') == 4; }

class ReleasePolicy {
 public:
  ReleasePolicy(const Snapshot& snapshot, const std::vector<Holder>& holders, Duration absence_grace)
      : snapshot_(snapshot),
        absence_grace_(absence_grace),
        may_release_(KubeletReleasesStaleHoldings(snapshot.kubelet, holders)),
        has_unidentified_(std::ranges::any_of(holders, [](const Holder& h) { return h.uid.empty(); })) {}

  [[nodiscard]] HoldingHistory::Trace Follow(const Holder& holder, const HoldingHistory& history) const {
    const auto earlier = history.pods.find(holder.uid);
    const bool is_new = earlier == history.pods.end();
    HoldingHistory::Trace trace = is_new ? HoldingHistory::Trace() : earlier->second;
    // Mirror pods do not count, because deleting one does not stop its static pod.
    trace.was_cached = trace.was_cached || (holder.pod != nullptr && !holder.IsStatic());
    if (!may_release_ || IsPresent(holder)) {
      trace.absent_since.reset();
    } else if (!trace.absent_since) {
      // The grace period protects pods that were just admitted. An entry that we see for the first time is at least as
      // old as the last checkpoint write, so its grace period starts then. Only List can show that it is absent.
      const KubeletState& kubelet = snapshot_.kubelet;
      trace.absent_since = snapshot_.taken - (is_new && !kubelet.list_was_skipped ? kubelet.unchanged_for : Duration());
    }
    return trace;
  }

  [[nodiscard]] Verdict Decide(const Holder& holder, const HoldingHistory::Trace& trace) const {
    if (holder.pod != nullptr) {
      if (!HasEnded(holder.pod->phase)) return holder.is_listed ? Verdict::kHeld : Verdict::kHeldForNow;
      // Before Kubernetes 1.34, podresources still lists ended pods, so being listed proves nothing. A listed static
      // pod, though, may be running again while its mirror pod still says Failed.
      const bool may_run_again = holder.is_listed && holder.IsStatic();
      return may_release_ && !may_run_again ? Verdict::kReleased : Verdict::kHeldForNow;
    }
    if (holder.is_listed) return snapshot_.pods ? Verdict::kHeldForNow : Verdict::kHeld;
    // A deleted pod's cgroup lingers after the kubelet has freed its allocations, so a known deletion is enough. A
    // missing static pod proves no deletion, because the API server never lists its UID.
    const bool is_off_fresh_list = snapshot_.pods_are_fresh && IsFromApi(holder.uid) && !has_unidentified_;
    const bool deleted = (trace.was_cached || is_off_fresh_list) && snapshot_.pods;
    const bool long_absent = trace.absent_since && snapshot_.taken - *trace.absent_since >= absence_grace_;
    return may_release_ && (deleted || long_absent) ? Verdict::kReleased : Verdict::kHeldForNow;
  }

 private:
  [[nodiscard]] bool IsPresent(const Holder& holder) const {
    if (holder.pod != nullptr || holder.is_listed) return true;
    if (snapshot_.pods_with_cgroups) return snapshot_.pods_with_cgroups->contains(std::string(holder.uid));
    // Only podresources is left to ask. If init containers hold all of a pod's allocations, podresources shows nothing
    // to match, so any unidentified pod could be this one. A pod with pinned memory would have been matched.
    return !snapshot_.pods && has_unidentified_ && MemoryOf(holder.checkpointed).empty();
  }

  const Snapshot& snapshot_;
  Duration absence_grace_;
  bool may_release_;
  bool has_unidentified_;
};

PodAllocation Union(const Holder& holder) {
  PodAllocation all = holder.checkpointed;
  if (holder.listed == all) return all;
  for (const auto& [name, listed] : holder.listed) {
    Allocation& own = all[name];
    own.cpus |= listed.cpus;
    if (own.memory.empty()) own.memory = listed.memory;
    for (const auto& [id, zones] : listed.devices) own.devices[id].insert(zones.begin(), zones.end());
  }
  return all;
}

// The kubelet takes a block's memory from its lowest zone first.
void TakeMemory(const MemoryBlock& block, const MemoryByZone& allocatable, MemoryByZone& taken) {
  std::uint64_t left = block.bytes;
  for (const int zone : block.zones) {
    const auto total = allocatable.find({zone, block.type});
    if (total == allocatable.end()) continue;
    std::uint64_t& used = taken[total->first];
    const std::uint64_t part = std::min(left, total->second - std::min(used, total->second));
    used += part;
    left -= part;
  }
}

// Blocks that the memory checkpoint's totals do not include.
std::vector<MemoryBlock> MemoryOnlyListed(const Holding& holding) {
  const PodAllocation& checkpointed = holding.holder.checkpointed;
  if (holding.held == checkpointed) return {};
  PodAllocation only_listed;
  for (const auto& [name, allocation] : holding.held) {
    const auto known = checkpointed.find(name);
    if (known == checkpointed.end() || known->second.memory.empty()) only_listed[name] = allocation;
  }
  const bool pool_is_counted = holding.held.contains(kPodLevelPool) && !only_listed.contains(kPodLevelPool);
  return pool_is_counted ? std::vector<MemoryBlock>() : MemoryOf(only_listed);
}

MemoryByZone HeldMemory(const KubeletState& kubelet, const std::vector<Holding>& holdings) {
  MemoryByZone taken = kubelet.memory_checkpoint ? kubelet.memory_checkpoint->given_to_pods : MemoryByZone();
  std::vector<MemoryBlock> released;
  std::vector<MemoryBlock> uncounted;
  std::map<CpuSet, std::vector<MemoryBlock>> memory_by_cpus;
  for (const Holding& holding : holdings) {
    if (holding.held.empty()) {
      std::ranges::move(MemoryOf(holding.holder.checkpointed), std::back_inserter(released));
      continue;
    }
    const std::vector<MemoryBlock> blocks = MemoryOnlyListed(holding);
    if (blocks.empty()) continue;
    // Two pods cannot have the same exclusive CPUs, so one of them has ended. Their memory blocks are equal, so count
    // the blocks once, without knowing which pod it is.
    const auto [twin, is_first] = memory_by_cpus.emplace(CpusOf(holding.held), blocks);
    if (!is_first && !twin->first.empty() && twin->second == blocks) continue;
    uncounted.insert(uncounted.end(), blocks.begin(), blocks.end());
  }
  ReturnMemory(std::move(released), taken);
  if (!kubelet.pod_resources) return taken;

  const MemoryByZone allocatable = SingleZoneTotals(kubelet.pod_resources->allocatable->memory);
  // Blocks with no choice of zone go first, so that the order of the list changes nothing.
  std::ranges::sort(uncounted, {}, [](const MemoryBlock& block) { return std::pair(block.zones.size(), block); });
  for (const MemoryBlock& block : uncounted) TakeMemory(block, allocatable, taken);
  return taken;
}

// True if the checkpoint's totals disagree with its pod entries. The kubelet writes the two separately, so a read can
// fall between the writes.
bool IsTorn(const MemoryCheckpoint& checkpoint) {
  std::map<std::string, Int128> unexplained;
  for (const auto& [key, bytes] : checkpoint.given_to_pods) unexplained[key.second] += bytes;
  for (const auto& [uid, allocation] : checkpoint.pods) {
    for (const MemoryBlock& block : MemoryOf(allocation)) unexplained[block.type] -= block.bytes;
  }
  return std::ranges::any_of(unexplained, [](const auto& entry) { return entry.second != 0; });
}

CpuSet OwnerlessCpus(const KubeletState& kubelet, const std::vector<Holding>& holdings) {
  if (!kubelet.pod_resources || !kubelet.cpu_checkpoint || !kubelet.cpu_checkpoint->is_static) return {};
  CpuSet cpus = kubelet.pod_resources->allocatable->cpus - kubelet.cpu_checkpoint->default_cpus;
  for (const Holding& holding : holdings) {
    if (!cpus.empty()) cpus = cpus - CpusOf(holding.holder.checkpointed) - CpusOf(holding.held);
  }
  return cpus;
}

// True if a pod that only podresources lists may be about to leave that list. The kubelet drops a deleted pod a moment
// after the API server does, and writes no checkpoint if the pod held nothing. A pod that is still listed after `grace`
// is a static pod without a mirror pod.
bool MayLeaveTheList(const Holder& holder, const Snapshot& snapshot, Duration grace, const HoldingHistory& earlier,
                     HoldingHistory& next) {
  if (!holder.is_listed || holder.pod != nullptr || !snapshot.pods) return false;
  const auto known = earlier.only_listed_since.find(*holder.name);
  const Instant since = known == earlier.only_listed_since.end() ? snapshot.taken : known->second;
  next.only_listed_since.emplace(*holder.name, since);
  return snapshot.taken - since < grace;
}

// True if a checkpoint changed during the List call, and the reply has CPUs or memory that the checkpoints lack.
bool IsListOutdated(const KubeletState& kubelet, const std::vector<Holding>& holdings) {
  return kubelet.checkpoints_changed_during_list && std::ranges::any_of(holdings, [&kubelet](const Holding& holding) {
           const Holder& holder = holding.holder;
           return (kubelet.cpu_checkpoint && !CpusOf(holder.checkpointed).Includes(CpusOf(holder.listed))) ||
                  (kubelet.memory_checkpoint && !MemoryOnlyListed(holding).empty());
         });
}

// True if a checkpoint changed during the List call, unless the reply already shows just what the checkpoints now hold.
// That exception is common, because the kubelet changes its state before it writes each of its checkpoints.
bool NeedsAnotherList(const KubeletState& kubelet, const std::vector<Holding>& holdings) {
  if (!kubelet.checkpoints_changed_during_list) return false;
  if (!kubelet.cpu_checkpoint || !kubelet.memory_checkpoint || !kubelet.checkpoint_errors.empty()) return true;
  return std::ranges::any_of(
      holdings, [](const Holding& holding) { return holding.holder.listed != holding.holder.checkpointed; });
}

// Since when the kubelet's sources have been torn, that is, read in the middle of a change. Empty if they are not.
std::optional<Instant> TornSince(const Snapshot& snapshot, const Holdings& holdings, const HoldingHistory& earlier) {
  const KubeletState& kubelet = snapshot.kubelet;
  if (IsListOutdated(kubelet, holdings.pods) || (kubelet.list_was_skipped && IsHalfAdmitted(kubelet, holdings.pods)))
    return earlier.torn_since.value_or(snapshot.taken);
  if (!holdings.ownerless_cpus.empty() || (kubelet.memory_checkpoint && IsTorn(*kubelet.memory_checkpoint)))
    return earlier.torn_since.value_or(snapshot.taken - kubelet.unchanged_for);
  return std::nullopt;
}

}  // namespace

CpuSet Holding::UnlistedCpus() const {
  // Podresources omits a pod's pool before Kubernetes 1.37, and its sidecars before 1.30. Both are in use.
  if (!holder.is_listed || !HeldCpus(held, kPodLevelPool).empty()) return {};
  CpuSet unlisted = CpusOf(held) - CpusOf(holder.listed);
  if (unlisted.empty() || holder.pod == nullptr) return unlisted;
  for (const Container& container : holder.pod->containers) {
    if (container.role == Container::Role::kSidecar) unlisted = unlisted - HeldCpus(held, container.name);
  }
  return unlisted;
}

void ReturnMemory(std::vector<MemoryBlock> blocks, MemoryByZone& taken) {
  std::ranges::stable_sort(blocks, std::greater(), [](const MemoryBlock& block) { return block.zones.size(); });
  for (const MemoryBlock& block : blocks) {
    std::uint64_t left = block.bytes;
    for (const int zone : block.zones) {
      std::uint64_t& used = taken[{zone, block.type}];
      const std::uint64_t part = std::min(left, used);
      used -= part;
      left -= part;
    }
  }
}

Holdings ReconcileHoldings(const Snapshot& snapshot, const HoldingHistory& history, Duration absence_grace,
                           const IsReleased& is_released) {
  std::vector<Holder> holders = IdentifyHolders(snapshot);
  const ReleasePolicy policy(snapshot, holders, absence_grace);
  Holdings holdings;
  holdings.pods.reserve(holders.size());
  for (Holder& holder : holders) {
    if (holder.checkpointed.empty() && holder.listed.empty()) {
      if (MayLeaveTheList(holder, snapshot, absence_grace, history, holdings.history)) holdings.unsettled = true;
      holdings.pods.push_back({std::move(holder)});
      continue;
    }
    const HoldingHistory::Trace trace = policy.Follow(holder, history);
    if (!holder.checkpointed.empty()) holdings.history.pods.emplace(holder.uid, trace);
    const Verdict verdict = is_released && is_released(holder) ? Verdict::kReleased : policy.Decide(holder, trace);
    PodAllocation held = verdict == Verdict::kReleased ? PodAllocation() : Union(holder);
    holdings.unsettled = holdings.unsettled || (verdict == Verdict::kHeldForNow && !held.empty());
    for (const auto& [name, allocation] : held) {
      holdings.cpus |= allocation.cpus;
      for (const auto& [id, zones] : allocation.devices) holdings.devices[id].insert(zones.begin(), zones.end());
    }
    holdings.pods.push_back({std::move(holder), std::move(held)});
  }

  const KubeletState& kubelet = snapshot.kubelet;
  holdings.ownerless_cpus = OwnerlessCpus(kubelet, holdings.pods);
  holdings.cpus |= holdings.ownerless_cpus;
  holdings.memory = HeldMemory(kubelet, holdings.pods);
  holdings.history.torn_since = TornSince(snapshot, holdings, history);
  holdings.unsettled = holdings.unsettled || holdings.history.torn_since || NeedsAnotherList(kubelet, holdings.pods);
  holdings.is_list_implied = IsListImplied(snapshot, holdings.pods);
  return holdings;
}

}  // namespace nodeledger
