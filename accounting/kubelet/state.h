#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "accounting/kubelet/config.h"
#include "accounting/pods/pod.h"
#include "accounting/values/id_set.h"
#include "accounting/values/shared_map.h"
#include "base/result.h"
#include "base/time.h"

// What the kubelet says about itself, before any reconciling.

namespace nodeledger {

struct MemoryBlock {
  std::string type;         // memory, or hugepages-<size>
  std::uint64_t bytes = 0;  // over all its zones together
  ZoneSet zones;

  auto operator<=>(const MemoryBlock&) const = default;
};

struct DeviceId {
  std::string resource;
  std::string id;

  auto operator<=>(const DeviceId&) const = default;
};

// Each device with the zones that its device plugin reported. The kubelet does not check that those zones exist.
using Devices = std::map<DeviceId, std::set<std::int64_t>>;

struct Allocation {
  CpuSet cpus;
  std::vector<MemoryBlock> memory;  // sorted
  Devices devices;

  [[nodiscard]] bool empty() const { return cpus.empty() && memory.empty() && devices.empty(); }
  bool operator==(const Allocation&) const = default;
};

// Devices of one resource in the same zones are alike to the kubelet, so they are only counted.
using DeviceKind = std::pair<std::string, std::set<std::int64_t>>;

struct DevicePool {
  std::size_t healthy = 0;
  std::size_t free = 0;
  std::size_t held_but_unhealthy = 0;
};

// The reply to GetAllocatableResources. It seldom changes and can have thousands of devices, so copies share it, and
// its devices are counted once.
class Allocatable {
 public:
  Allocatable(Allocation healthy = {});

  const Allocation& operator*() const { return shared_->healthy; }
  const Allocation* operator->() const { return &shared_->healthy; }

  // Takes time only for the `held` devices.
  [[nodiscard]] std::map<DeviceKind, DevicePool> Pools(const Devices& held) const;

 private:
  struct Shared {
    Allocation healthy;
    std::map<DeviceKind, DevicePool> all_free;
  };

  std::shared_ptr<const Shared> shared_;
};

// By container name. A pod-level pool, which overlaps the containers' entries, is under kPodLevelPool.
using PodAllocation = SharedMap<Allocation>;
inline constexpr const char* kPodLevelPool = "";

// Every CPU of a pod.
CpuSet CpusOf(const PodAllocation& allocation);
// The CPUs of one of a pod's containers.
CpuSet HeldCpus(const PodAllocation& held, const std::string& container);
// Every memory block of a pod, none counted twice.
std::vector<MemoryBlock> MemoryOf(const PodAllocation& allocation);
// Every device of a pod.
Devices DevicesOf(const PodAllocation& allocation);

struct ListedPod {
  PodName name;
  PodAllocation allocation;
  bool has_claims = false;  // some container has DRA devices
};

// The replies to List and GetAllocatableResources.
struct PodResources {
  std::vector<ListedPod> pods;
  Allocatable allocatable;
};

// One type of memory in one zone.
using MemoryKey = std::pair<int, std::string>;
using MemoryByZone = std::map<MemoryKey, std::uint64_t>;

// Sums the blocks that lie in a single zone. All blocks from GetAllocatableResources do.
inline MemoryByZone SingleZoneTotals(const std::vector<MemoryBlock>& blocks) {
  MemoryByZone totals;
  for (const MemoryBlock& block : blocks) {
    if (block.zones.size() == 1) totals[{*block.zones.begin(), block.type}] += block.bytes;
  }
  return totals;
}

using AllocationsByUid = SharedMap<PodAllocation>;

struct CpuCheckpoint {
  bool is_static = false;
  CpuSet default_cpus;
  AllocationsByUid pods;
};

struct MemoryCheckpoint {
  bool is_static = false;
  MemoryByZone given_to_pods;
  std::map<int, ZoneSet> groups;  // for each zone, the set of zones that it was last allocated with
  AllocationsByUid pods;
};

struct DeviceCheckpoint {
  AllocationsByUid pods;
};

// How many podresources calls have failed since this process started.
struct FailedCalls {
  std::uint64_t list = 0;
  std::uint64_t allocatable = 0;
};

struct KubeletState {
  Result<KubeletConfig> config;
  Status config_source;  // fails if `config` has only a policy and a scope that our own settings give
  Result<PodResources> pod_resources;
  Result<CpuCheckpoint> cpu_checkpoint;
  Result<MemoryCheckpoint> memory_checkpoint;
  Result<DeviceCheckpoint> device_checkpoint;
  std::vector<std::string> checkpoint_errors;  // errors of the checkpoints whose last good copy is used instead
  FailedCalls failed_calls;
  bool just_restarted = false;
  bool list_was_skipped = false;  // `pod_resources` then has no pods: see implied_list.h
  // A checkpoint changed after List was sent, so the reply may be out of date.
  bool checkpoints_changed_during_list = false;
  Duration unchanged_for{};  // since the kubelet's socket or any checkpoint was last replaced
};

}  // namespace nodeledger
