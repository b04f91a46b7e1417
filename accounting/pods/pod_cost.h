#pragma once

#include <functional>

#include "accounting/pods/pod.h"

namespace nodeledger {

// What one container adds to a total.
using ContainerAmounts = std::function<ResourceList(const Container&)>;

// Per name, the larger of the running pod (apps and sidecars) and its hungriest init step (one init container and
// the sidecars started before it).
ResourceList AggregateContainers(const Pod& pod, const ContainerAmounts& amounts);

// The second of those two by itself.
ResourceList InitPeak(const Pod& pod, const ContainerAmounts& amounts);

// A container's requests or limits as they are charged: during a resize, the larger of the old and the new.
ResourceList ChargedRequests(const Pod& pod, const Container& container);
ResourceList ChargedLimits(const Pod& pod, const Container& container);

// The aggregate of `amounts`, replaced by any pod-level request, plus overhead.
ResourceList PodRequests(const Pod& pod, const ContainerAmounts& amounts);

// The pod's effective requests and limits, as the API server charges them to a quota. The limits are a sum of those
// declared: they are no ceiling if some container declares none.
Resources EffectiveResources(const Pod& pod);

// The class that the API server gives a pod with this spec.
Qos QosOfSpec(const Pod& pod);

// Fills in the requests that the API server derives from limits. Changes nothing in a pod that it has stored.
void DefaultRequests(Pod& pod);

// The quota keys under which admission would refuse this pod, because some container does not set them.
std::vector<std::string> OmittedQuotaKeys(const Pod& pod);

}  // namespace nodeledger
