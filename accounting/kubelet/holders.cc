#include "accounting/kubelet/holders.h"

#include <algorithm>
#include <map>
#include <memory_resource>
#include <span>
#include <unordered_map>

#include "accounting/kubelet/implied_list.h"

namespace nodeledger {
namespace {

// Keeps only exclusive allocations. Before Kubernetes 1.23, podresources lists the whole shared pool for a container
// that runs there. Such a list is recognised by the reserved CPUs in it, which are not allocatable.
PodAllocation ExclusivePart(const PodAllocation& listed, const CpuSet& allocatable) {
  const auto is_exclusive = [&allocatable](const auto& entry) {
    return !entry.second.empty() && allocatable.Includes(entry.second.cpus);
  };
  if (std::ranges::all_of(listed, is_exclusive)) return listed;
  PodAllocation exclusive;
  for (auto [name, allocation] : listed) {
    if (!allocatable.Includes(allocation.cpus)) allocation.cpus = {};
    if (!allocation.empty()) exclusive[name] = std::move(allocation);
  }
  return exclusive;
}

// True if podresources and the checkpoints show the same CPUs, memory or devices for some container, and conflict for
// none.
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

struct HashOfName {
  std::size_t operator()(const PodName& pod) const {
    return std::hash<std::string>()(pod.name) * 31 + std::hash<std::string>()(pod.ns);
  }
};

class Joiner {
 public:
  explicit Joiner(const Snapshot& snapshot) : snapshot_(snapshot) {}

  std::vector<Holder> Join() && {
    const KubeletState& kubelet = snapshot_.kubelet;
    const std::size_t expected = snapshot_.pods ? snapshot_.pods->size() : 0;
    holders_.reserve(expected);
    by_uid_.reserve(expected);
    if (!kubelet.list_was_skipped) by_name_.reserve(expected);
    if (snapshot_.pods) AddCachedPods(*snapshot_.pods);
    for (const auto& [uid, name] : snapshot_.logged_names) {
      if (HasCgroup(uid) && !by_uid_.contains(uid)) Add({.uid = uid, .name = &name});
    }
    const std::size_t named = holders_.size();
    AddCheckpoint(kubelet.cpu_checkpoint, &Allocation::cpus);
    AddCheckpoint(kubelet.memory_checkpoint, &Allocation::memory);
    AddCheckpoint(kubelet.device_checkpoint, &Allocation::devices);
    // Sorting invalidates the positions in `by_uid_`, which are not needed again.
    std::ranges::sort(std::span(holders_).subspan(named), {}, &Holder::uid);
    if (kubelet.list_was_skipped) {
      AddImpliedList();
    } else if (const auto& resources = kubelet.pod_resources) {
      for (const ListedPod& pod : resources->pods) {
        AddListed(pod.name, ExclusivePart(pod.allocation, resources->allocatable->cpus));
      }
    }
    return std::move(holders_);
  }

 private:
  [[nodiscard]] bool HasCgroup(std::string_view uid) const {
    return snapshot_.pods_with_cgroups && snapshot_.pods_with_cgroups->contains(std::string(uid));
  }

  template <typename Checkpoint, typename Part>
  void AddCheckpoint(const Result<Checkpoint>& checkpoint, Part part) {
    if (!checkpoint) return;
    for (const auto& [uid, containers] : checkpoint->pods) {
      if (containers.empty()) continue;
      const auto known = by_uid_.find(uid);
      Holder& holder = known == by_uid_.end() ? Add({.uid = uid}) : holders_[known->second];
      if (holder.checkpointed.empty()) {
        holder.checkpointed = containers;
      } else {
        for (const auto& [name, allocation] : containers) holder.checkpointed[name].*part = allocation.*part;
      }
    }
  }

  Holder& Add(Holder holder) {
    if (!holder.uid.empty()) by_uid_.emplace(holder.uid, holders_.size());
    if (holder.name != nullptr && !snapshot_.kubelet.list_was_skipped) by_name_.emplace(*holder.name, holders_.size());
    return holders_.emplace_back(std::move(holder));
  }

  // Mirror pods go last. Their kubelet UID comes from an annotation, and must not displace a pod that really has that
  // UID.
  void AddCachedPods(const PodList& pods) {
    for (const bool mirrors : {false, true}) {
      for (const auto& pod : pods) {
        if (pod->static_uid.empty() == mirrors) continue;
        // The kubelet never runs a mirror pod, so a pod with a cgroup under its own UID has forged the mirror
        // annotation.
        const bool is_forged = by_uid_.contains(pod->KubeletUid()) || (mirrors && HasCgroup(pod->uid));
        Add({.uid = is_forged ? pod->uid : pod->KubeletUid(), .name = &pod->name, .pod = pod.get()});
      }
    }
  }

  // Finds the unnamed checkpoint entry that matches `listed`. An ended pod and a running pod can have identical memory
  // blocks, so prefer the pod that has a cgroup.
  Holder* FindByHoldings(const PodAllocation& listed) {
    Holder* found = nullptr;
    for (Holder& holder : holders_) {
      if (holder.name != nullptr || !Agree(listed, holder.checkpointed)) continue;
      if (HasCgroup(holder.uid)) return &holder;
      if (found == nullptr) found = &holder;
    }
    return found;
  }

  void AddListed(const PodName& name, PodAllocation listed) {
    const auto named = by_name_.find(name);
    Holder* holder = named == by_name_.end() ? nullptr : &holders_[named->second];
    // The pod cache may still hold an earlier pod with the same name.
    if (!listed.empty() && (holder == nullptr || !Agree(listed, holder->checkpointed))) {
      if (Holder* recognised = FindByHoldings(listed)) holder = recognised;
    }
    if (holder == nullptr || holder->is_listed) holder = &Add({});
    holder->name = &name;
    holder->is_listed = true;
    holder->listed = std::move(listed);
  }

  void AddImpliedList() {
    for (Holder& holder : holders_) {
      holder.is_listed = holder.pod != nullptr && !HasEnded(holder.pod->phase);
      if (holder.is_listed) holder.listed = ImpliedListing(holder);
    }
  }

  const Snapshot& snapshot_;
  std::vector<Holder> holders_;
  // This runs for every pod in every scan, so the indexes share one block of memory and copy no names.
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<std::string_view, std::size_t> by_uid_{&memory_};
  std::pmr::unordered_map<std::reference_wrapper<const PodName>, std::size_t, HashOfName, std::equal_to<PodName>>
      by_name_{&memory_};  // NOLINT(modernize-use-transparent-functors)
};

}  // namespace

std::vector<Holder> IdentifyHolders(const Snapshot& snapshot) { return Joiner(snapshot).Join(); }

}  // namespace nodeledger
