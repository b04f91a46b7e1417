#include "accounting/holders.h"

#include <algorithm>
#include <map>

namespace nodeledger {
namespace {

AllocationsByUid MergeCheckpoints(const KubeletState& kubelet) {
  AllocationsByUid merged;
  const auto merge = [&merged](const auto& checkpoint, auto part) {
    if (!checkpoint) return;
    for (const auto& [uid, containers] : checkpoint->pods) {
      for (const auto& [name, allocation] : containers) merged[uid][name].*part = allocation.*part;
    }
  };
  merge(kubelet.cpu_checkpoint, &Allocation::cpus);
  merge(kubelet.memory_checkpoint, &Allocation::memory);
  merge(kubelet.device_checkpoint, &Allocation::devices);
  return merged;
}

// Before 1.23 a container in the shared pool lists that whole pool, which has the reserved CPUs in it.
PodAllocation ExclusivePart(const PodAllocation& listed, const CpuSet& allocatable) {
  PodAllocation exclusive = listed;
  for (auto& [name, allocation] : exclusive) {
    if (!allocatable.Includes(allocation.cpus)) allocation.cpus = {};
  }
  std::erase_if(exclusive, [](const auto& entry) { return entry.second.empty(); });
  return exclusive;
}

// True if some container has the same holding on both sides, and none has different ones.
bool Agree(const PodAllocation& listed, const PodAllocation& checkpointed) {
  bool same = false;
  bool different = false;
  const auto compare = [&](const auto& a, const auto& b, const auto& equal) {
    if (!a.empty() && !b.empty()) (equal(a, b) ? same : different) = true;
  };
  const auto same_ids = [](const Devices& a, const Devices& b) {
    return std::ranges::equal(a, b, {}, &Devices::value_type::first, &Devices::value_type::first);
  };
  for (const auto& [name, allocation] : listed) {
    const auto other = checkpointed.find(name);
    if (other == checkpointed.end()) continue;
    compare(allocation.cpus, other->second.cpus, std::equal_to());
    compare(allocation.memory, other->second.memory, std::equal_to());
    compare(allocation.devices, other->second.devices, same_ids);
  }
  return same && !different;
}

class Joiner {
 public:
  explicit Joiner(const Snapshot& snapshot) : snapshot_(snapshot) {}

  std::vector<Holder> Join() && {
    if (snapshot_.pods) AddCachedPods(*snapshot_.pods);
    for (const auto& [uid, name] : snapshot_.logged_names) {
      if (HasCgroup(uid) && !by_uid_.contains(uid)) Add({.uid = uid, .name = name});
    }
    for (auto& [uid, allocation] : MergeCheckpoints(snapshot_.kubelet)) {
      const auto known = by_uid_.find(uid);
      Holder& holder = known == by_uid_.end() ? Add({.uid = uid}) : holders_[known->second];
      holder.checkpointed = std::move(allocation);
    }
    if (const auto& resources = snapshot_.kubelet.pod_resources) {
      for (const ListedPod& pod : resources->pods) {
        AddListed(pod.name, ExclusivePart(pod.allocation, resources->allocatable.cpus));
      }
    }
    return std::move(holders_);
  }

 private:
  [[nodiscard]] bool HasCgroup(const std::string& uid) const {
    return snapshot_.pods_with_cgroups && snapshot_.pods_with_cgroups->contains(uid);
  }

  Holder& Add(Holder holder) {
    if (!holder.uid.empty()) by_uid_.emplace(holder.uid, holders_.size());
    if (holder.name) by_name_.emplace(*holder.name, holders_.size());
    return holders_.emplace_back(std::move(holder));
  }

  // Mirror pods go last: their UID comes from an annotation, which must not displace the pod that really has it.
  void AddCachedPods(const PodList& pods) {
    for (const bool mirrors : {false, true}) {
      for (const auto& pod : pods) {
        if (pod->static_uid.empty() == mirrors) continue;
        // The kubelet runs no mirror pod, so one with a cgroup of its own has forged the annotation.
        const bool is_forged = by_uid_.contains(pod->KubeletUid()) || HasCgroup(pod->uid);
        Add({.uid = is_forged ? pod->uid : pod->KubeletUid(), .name = pod->name, .pod = pod.get()});
      }
    }
  }

  // Two pods can hold memory of the same shape, one of them ended. The one with a cgroup is the one that runs.
  Holder* FindByHoldings(const PodAllocation& listed) {
    Holder* found = nullptr;
    for (Holder& holder : holders_) {
      if (holder.name || !Agree(listed, holder.checkpointed)) continue;
      if (HasCgroup(holder.uid)) return &holder;
      if (found == nullptr) found = &holder;
    }
    return found;
  }

  void AddListed(const PodName& name, PodAllocation listed) {
    const auto named = by_name_.find(name);
    Holder* holder = named == by_name_.end() ? nullptr : &holders_[named->second];
    // The cache can still have the previous pod of this name.
    if (!listed.empty() && (holder == nullptr || !Agree(listed, holder->checkpointed))) {
      if (Holder* recognised = FindByHoldings(listed)) holder = recognised;
    }
    if (holder == nullptr || holder->is_listed) holder = &Add({});
    holder->name = name;
    holder->is_listed = true;
    holder->listed = std::move(listed);
  }

  const Snapshot& snapshot_;
  std::vector<Holder> holders_;
  std::map<std::string, std::size_t> by_uid_;
  std::map<PodName, std::size_t> by_name_;
};

}  // namespace

std::vector<Holder> IdentifyHolders(const Snapshot& snapshot) { return Joiner(snapshot).Join(); }

CpuSet CpusOf(const PodAllocation& allocation) {
  CpuSet cpus;
  for (const auto& [name, container] : allocation) cpus |= container.cpus;
  return cpus;
}

std::vector<MemoryBlock> MemoryOf(const PodAllocation& allocation) {
  if (const auto pool = allocation.find(kPodLevelPool); pool != allocation.end() && !pool->second.memory.empty()) {
    return pool->second.memory;
  }
  std::vector<MemoryBlock> blocks;
  for (const auto& [name, container] : allocation) {
    blocks.insert(blocks.end(), container.memory.begin(), container.memory.end());
  }
  return blocks;
}

Devices DevicesOf(const PodAllocation& allocation) {
  Devices devices;
  for (const auto& [name, container] : allocation) devices.insert(container.devices.begin(), container.devices.end());
  return devices;
}

}  // namespace nodeledger
