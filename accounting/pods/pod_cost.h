#pragma once

#include <functional>

#include "accounting/pods/pod.h"

namespace nodeledger {

// True if spec.resources can set it.
inline bool IsPodLevelResource(std::string_view name) { return name == kCpu || IsAnyMemory(name); }

// What one container adds to a total.
using ContainerAmounts = std::function<ResourceList(const Container&)>;

// For each resource, the larger of two sums: the running pod (app containers and sidecars) and InitPeak.
ResourceList AggregateContainers(const Pod& pod, const ContainerAmounts& amounts);

// For each resource, the most that any init step needs. A step is one init container plus the sidecars started before
// it.
ResourceList InitPeak(const Pod& pod, const ContainerAmounts& amounts);

// A container's requests or limits as they are charged: during a resize, the larger of the old and the new.
ResourceList ChargedRequests(const Pod& pod, const Container& container);
ResourceList ChargedLimits(const Pod& pod, const Container& container);

// The requests that the kubelet has granted a container. They differ from its spec while a resize waits or is refused.
const ResourceList& AllocatedRequests(const Pod& pod, const Container& container);

// AggregateContainers of `amounts`, plus the pod's overhead. A pod-level request replaces the containers' aggregate.
ResourceList PodRequests(const Pod& pod, const ContainerAmounts& amounts);

// The pod's effective requests and limits, as the API server charges them to a quota. Only declared limits are summed,
// so the pod can use more if some container declares none.
Resources EffectiveResources(const Pod& pod);

// The requests that the scheduler counts against the pod's node. Unlike a quota, it follows a pod-level resize.
ResourceList NodeRequests(const Pod& pod);

// The QoS class that the API server gives a pod with this spec.
Qos QosOf(const Resources& resources);
Qos QosOfSpec(const Pod& pod);

// Fills in the pod-level amounts that the API server derives from the containers' and from the pod-level limits.
void DefaultPodLevel(Pod& pod);

// How much less than EffectiveResources a quota is charged from Kubernetes 1.37. During a resize, that version compares
// the old and new totals of the pod, and not the amounts of each container.
Resources ResizeExcess(const Pod& pod);

// The quota keys, such as limits.cpu, that some container does not set. A quota with any of these keys makes
// the API server refuse the pod.
std::vector<std::string> OmittedQuotaKeys(const Pod& pod);

}  // namespace nodeledger
