#include "accounting/kubelet/admission/admit.h"

#include <algorithm>

#include "accounting/kubelet/admission/effort.h"
#include "accounting/kubelet/admission/placement.h"
#include "accounting/kubelet/pinning.h"
#include "accounting/pods/pod_cost.h"

namespace nodeledger {
namespace {

// Far beyond any kubelet's maxPods. It bounds the work for a Node that claims more.
constexpr std::size_t kMostReplicas = 10'000;

// A pod as one node's kubelet would get it.
class Arrival {
 public:
  Arrival(const AdmissionState& node, const Pod& pod)
      : written_(pod), trimmed_(WithoutDroppedFields(pod, node.rules)), asked_(NodeRequests(this->pod())) {
    asked_[kPodSlots] = Quantity::Units(1);
  }

  [[nodiscard]] const Pod& pod() const { return trimmed_ ? *trimmed_ : written_; }
  [[nodiscard]] const ResourceList& asked() const { return asked_; }

 private:
  const Pod& written_;
  std::optional<Pod> trimmed_;
  ResourceList asked_;
};

Quantity LeftOnNode(const AdmissionState& node, const std::string& resource) {
  return Remainder(node.allocatable->OrZero(resource), node.requested.OrZero(resource));
}

Fit CheckNodeTotal(const AdmissionState& node, const ResourceList& asked, const Audience& audience) {
  Fit fit;
  if (!node.allocatable) {
    fit.MarkUnknown("the node's total is unknown: " + audience.DescribeFault(node.allocatable.error()));
    return fit;
  }
  for (const auto& [name, amount] : asked) {
    const Quantity left = LeftOnNode(node, name);
    if (amount <= left) continue;
    if (IsExtendedResource(name) && !node.allocatable->Find(name)) {
      fit.MarkUnknown("the node does not list " + name +
                          ", so the kubelet ignores it; the scheduler needs an extender or a DRA driver that serves it",
                      "the node does not list " + name);
      continue;
    }
    HeldAmounts holders;
    for (const Resident& other : node.pods) holders.emplace_back(other.requests.OrZero(name), &other);
    fit.Refuse(Fit::RefusedBy::kNodeTotal,
               "it requests " + amount.ToString() + " of " + name +
                   ", and by the scheduler's count the node as a whole has " + left.ToString() + " left of " +
                   node.allocatable->OrZero(name).ToString() + audience.ListHolders(std::move(holders)),
               name == kPodSlots ? "the node has all the pods that it may have"
                                 : "the node as a whole has too little " + name);
  }
  return fit;
}

// A refusal is certain only if the pod would also be refused without the pods that may have ended.
void DoubtRefusal(const AdmissionState& node, const Pod& pod, Fit& fit) {
  if (fit.verdict != Fit::Verdict::kRefused || std::ranges::none_of(node.pods, &Resident::may_have_ended)) return;
  AdmissionState without = node;
  for (std::size_t i = node.pods.size(); i-- > 0;) {
    if (node.pods[i].may_have_ended) RemoveResident(without, i);
  }
  if (Place(without, pod, Audience::Nobody()).verdict == Fit::Verdict::kRefused) return;
  fit = {.reasons = std::move(fit.reasons)};
  fit.MarkUnknown(
      "but some pods in its way may have finished: their phases are unknown, and no container of theirs is seen "
      "running",
      "some pods in its way may have finished");
}

// If the pod fits and `next` is not null, the managers record their allocations there.
Fit Decide(const AdmissionState& node, const Arrival& arrival, const Audience& audience, ManagerState* next) {
  const Pod& pod = arrival.pod();
  const ResourceList& asked = arrival.asked();
  const Fit total = CheckNodeTotal(node, asked, audience);
  Fit fit = Place(node, pod, audience, total.Fits() ? next : nullptr);
  DoubtRefusal(node, pod, fit);
  fit.Add(total);
  if (total.verdict != Fit::Verdict::kRefused) return fit;
  // The managers ignore a resource that the node lacks, though that says more than whatever else they refuse.
  for (const auto& [name, amount] : asked) {
    const std::optional<Quantity> all = node.allocatable->Find(name);
    if (!amount.IsZero() && (all ? all->IsZero() : !IsExtendedResource(name))) fit.summary = "the node has no " + name;
  }
  return fit;
}

void AddRequests(ResourceList& sum, const ResourceList& requests) {
  for (const auto& [name, amount] : requests) AddOrKeepLarger(sum[name], amount);
}

// Replicas of one pod are one resident, so that a message names them once.
Resident& ResidentFor(AdmissionState& node, const PodName& name) {
  if (node.pods.empty() || node.pods.back().name != name) node.pods.push_back({name, name.ns + '/' + name.name});
  return node.pods.back();
}

Fit AdmitArrival(AdmissionState& node, const Arrival& arrival, const Audience& audience) {
  Fit fit = Decide(node, arrival, audience, node.managers ? &*node.managers : nullptr);
  if (!fit.Fits()) return fit;
  Resident& resident = ResidentFor(node, arrival.pod().name);
  for (const auto& [container, given] : fit.placement) {
    Allocation& held = resident.held[container];
    held.cpus |= given.cpus;
    held.memory.insert(held.memory.end(), given.memory.begin(), given.memory.end());
    held.devices.insert(given.devices.begin(), given.devices.end());
  }
  AddRequests(resident.requests, arrival.asked());
  AddRequests(node.requested, arrival.asked());
  return fit;
}

// For a pod that gets nothing from the managers. Returns how many were added.
std::size_t FillNodeTotal(AdmissionState& node, const ResourceList& asked) {
  Int128 more = kMostReplicas;
  for (const auto& [name, amount] : asked) {
    if (!amount.IsZero()) more = std::min(more, LeftOnNode(node, name).nanos() / amount.nanos());
  }
  for (const auto& [name, amount] : asked) {
    node.pods.back().requests[name] += amount * more;
    node.requested[name] += amount * more;
  }
  return static_cast<std::size_t>(more);
}

}  // namespace

Fit Judge(const AdmissionState& node, const Pod& pod, const Audience& audience) {
  return Decide(node, Arrival(node, pod), audience, nullptr);
}

Fit Admit(AdmissionState& node, const Pod& pod, const Audience& audience) {
  return AdmitArrival(node, Arrival(node, pod), audience);
}

void AddResident(AdmissionState& node, Resident pod) {
  AddRequests(node.requested, pod.requests);
  node.pods.push_back(std::move(pod));
}

void RemoveResident(AdmissionState& node, std::size_t index) {
  const Resident gone = std::move(node.pods.at(index));
  node.pods.erase(node.pods.begin() + static_cast<std::ptrdiff_t>(index));
  for (const auto& [name, amount] : gone.requests) node.requested[name] = Remainder(node.requested[name], amount);
  if (!node.managers) return;

  Taken& held = node.managers->held;
  held.cpus = held.cpus - CpusOf(gone.held);
  for (const auto& [device, zones] : DevicesOf(gone.held)) held.devices.erase(device);
  ReturnMemory(MemoryOf(gone.held), held.memory);
  ZoneSet ungrouped;
  for (const MemoryBlock& block : MemoryOf(gone.held)) ungrouped |= block.zones;
  for (const Resident& other : node.pods) {
    held.cpus |= CpusOf(other.held);  // a pod that has ended can still list CPUs that another has been given since
    for (const MemoryBlock& block : MemoryOf(other.held)) ungrouped = ungrouped - block.zones;
  }
  for (const int zone : ungrouped) node.managers->memory_groups.erase(zone);
}

Replicas AdmitReplicas(AdmissionState node, const Pod& pod, const Audience& audience) {
  const Arrival arrival(node, pod);
  Replicas replicas{AdmitArrival(node, arrival, audience)};
  replicas.next = replicas.first;
  const auto is_unpinned = [](const auto& container) { return container.second.empty(); };
  if (replicas.first.Fits() && std::ranges::all_of(replicas.first.placement, is_unpinned))
    replicas.count = FillNodeTotal(node, arrival.asked());
  std::uint64_t steps = replicas.first.search_steps;
  while (replicas.next.Fits() && ++replicas.count < kMostReplicas && steps < Effort::kMostSteps) {
    replicas.next = AdmitArrival(node, arrival, audience);
    steps += replicas.next.search_steps;
  }
  if (replicas.next.Fits()) replicas.next.MarkUnknown("no more were tried");
  return replicas;
}

}  // namespace nodeledger
