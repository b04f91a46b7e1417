#include "accounting/kubelet/implied_list.h"

#include <algorithm>

namespace nodeledger {
namespace {

bool IsUnstarted(const Pod& pod) { return pod.phase == Phase::kPending && !pod.start_time && pod.static_uid.empty(); }

bool IsListedAsImplied(const Holding& holding) {
  const Holder& holder = holding.holder;
  if (holder.pod == nullptr) return !holder.is_listed && holding.held.empty();
  if (HasEnded(holder.pod->phase)) return holding.held.empty();
  if (!holder.is_listed) return IsUnstarted(*holder.pod) && holder.checkpointed.empty();
  return holder.listed == ImpliedListing(holder);
}

}  // namespace

PodAllocation ImpliedListing(const Holder& holder) {
  const auto is_init = [&holder](const auto& entry) { return IsInitContainer(*holder.pod, entry.first); };
  if (std::ranges::none_of(holder.checkpointed, is_init)) return holder.checkpointed;
  PodAllocation listing;
  for (const auto& entry : holder.checkpointed) {
    if (!is_init(entry)) listing[entry.first] = entry.second;
  }
  return listing;
}

bool IsHalfAdmitted(const KubeletState& kubelet, const std::vector<Holding>& holdings) {
  if (!kubelet.memory_checkpoint || !kubelet.memory_checkpoint->is_static) return false;
  const auto lacks_memory = [](const auto& entry) { return !entry.second.cpus.empty() && entry.second.memory.empty(); };
  return std::ranges::any_of(holdings,
                             [&](const Holding& holding) { return std::ranges::any_of(holding.held, lacks_memory); });
}

bool IsListImplied(const Snapshot& snapshot, const std::vector<Holding>& holdings) {
  const KubeletState& kubelet = snapshot.kubelet;
  const bool is_sound = snapshot.pods && kubelet.pod_resources && kubelet.cpu_checkpoint && kubelet.memory_checkpoint &&
                        kubelet.device_checkpoint && kubelet.checkpoint_errors.empty() && !kubelet.just_restarted;
  // A container that is still without memory after a List may stay so. Each scan without List would then wait for it.
  return is_sound && std::ranges::all_of(holdings, IsListedAsImplied) &&
         (kubelet.list_was_skipped || !IsHalfAdmitted(kubelet, holdings));
}

bool HasOnlyGainedUnstartedPods(const PodList& before, const PodList& now) {
  auto known = before.begin();
  for (const auto& pod : now) {
    if (known != before.end() && *known == pod) {
      ++known;
    } else if (!IsUnstarted(*pod)) {
      return false;
    }
  }
  return known == before.end();
}

}  // namespace nodeledger
