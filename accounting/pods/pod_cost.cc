#include "accounting/pods/pod_cost.h"

#include <algorithm>

namespace nodeledger {
namespace {

void ReplaceByPodLevel(ResourceList& total, const ResourceList& pod_level) {
  for (const auto& [name, amount] : pod_level) {
    if (IsPodLevelResource(name)) total[name] = amount;
  }
}

bool IsResizable(const Container& container) { return container.actuated && container.role != Container::Role::kInit; }

}  // namespace

ResourceList InitPeak(const Pod& pod, const ContainerAmounts& amounts) {
  ResourceList sidecars;
  ResourceList peak;
  for (const Container& container : pod.containers) {
    if (container.role == Container::Role::kSidecar) sidecars += amounts(container);
    if (container.role == Container::Role::kInit) peak.RaiseTo(amounts(container) += sidecars);
  }
  return peak;
}

ResourceList AggregateContainers(const Pod& pod, const ContainerAmounts& amounts) {
  ResourceList running;
  for (const Container& container : pod.containers) {
    if (container.role != Container::Role::kInit) running += amounts(container);
  }
  running.RaiseTo(InitPeak(pod, amounts));
  return running;
}

ResourceList ChargedRequests(const Pod& pod, const Container& container) {
  if (!IsResizable(container)) return container.spec.requests;
  ResourceList requests = container.actuated->requests;
  requests.RaiseTo(container.allocated);
  if (!pod.resize_infeasible) requests.RaiseTo(container.spec.requests);
  return requests;
}

ResourceList ChargedLimits(const Pod& pod, const Container& container) {
  if (!IsResizable(container)) return container.spec.limits;
  ResourceList limits = container.actuated->limits;
  if (!pod.resize_infeasible) limits.RaiseTo(container.spec.limits);
  return limits;
}

const ResourceList& AllocatedRequests(const Pod& pod, const Container& container) {
  if (!container.allocated.empty()) return container.allocated;
  return pod.resize_infeasible && IsResizable(container) ? container.actuated->requests : container.spec.requests;
}

ResourceList PodRequests(const Pod& pod, const ContainerAmounts& amounts) {
  ResourceList requests = AggregateContainers(pod, amounts);
  ReplaceByPodLevel(requests, pod.pod_level.requests);
  requests += pod.overhead;
  return requests;
}

Resources EffectiveResources(const Pod& pod) {
  Resources total{PodRequests(pod, [&pod](const Container& c) { return ChargedRequests(pod, c); }),
                  AggregateContainers(pod, [&pod](const Container& c) { return ChargedLimits(pod, c); })};
  ReplaceByPodLevel(total.limits, pod.pod_level.limits);
  for (const auto& [name, amount] : pod.overhead) {
    if (!total.limits.OrZero(name).IsZero()) total.limits[name] += amount;
  }
  return total;
}

ResourceList NodeRequests(const Pod& pod) {
  ResourceList requests = PodRequests(pod, [&pod](const Container& c) { return ChargedRequests(pod, c); });
  for (const auto& [name, granted] : pod.pod_level_granted) {
    const std::optional<Quantity> wanted = pod.pod_level.requests.Find(name);
    if (!wanted || !IsPodLevelResource(name)) continue;
    requests[name] = (pod.resize_infeasible ? granted : std::max(granted, *wanted)) + pod.overhead.OrZero(name);
  }
  return requests;
}

Qos QosOf(const Resources& resources) {
  bool any = false;
  bool guaranteed = true;
  for (const char* name : {kCpu, kMemory}) {
    const Quantity request = resources.requests.OrZero(name);
    const Quantity limit = resources.limits.OrZero(name);
    any = any || !request.IsZero() || !limit.IsZero();
    guaranteed = guaranteed && !limit.IsZero() && request == limit;
  }
  if (guaranteed) return Qos::kGuaranteed;
  return any ? Qos::kBurstable : Qos::kBestEffort;
}

Qos QosOfSpec(const Pod& pod) {
  if (pod.pod_level != Resources()) return QosOf(pod.pod_level);
  const auto all_are = [&pod](Qos qos) {
    return std::ranges::all_of(pod.containers, [qos](const Container& c) { return QosOf(c.spec) == qos; });
  };
  if (all_are(Qos::kBestEffort)) return Qos::kBestEffort;
  return all_are(Qos::kGuaranteed) ? Qos::kGuaranteed : Qos::kBurstable;
}

void DefaultPodLevel(Pod& pod) {
  Resources& own = pod.pod_level;
  if (own == Resources()) return;
  for (const auto& [name, limit] : AggregateContainers(pod, [](const Container& c) { return c.spec.limits; })) {
    if (IsHugePages(name) && !own.requests.Find(name)) own.limits.FillFrom({{name, limit}});
  }
  if (own.limits.empty()) return;
  for (const auto& [name, request] : AggregateContainers(pod, [](const Container& c) { return c.spec.requests; })) {
    if (name == kCpu || name == kMemory) own.requests.FillFrom({{name, request}});
  }
  own.requests.FillFrom(own.limits);
}

Resources ResizeExcess(const Pod& pod) {
  if (std::ranges::none_of(pod.containers, [](const Container& c) { return IsResizable(c) && *c.actuated != c.spec; }))
    return {};
  const auto with_each = [&pod](const std::function<Resources(const Container&)>& amounts) {
    Pod settled = pod;
    for (Container& container : settled.containers) {
      if (IsResizable(container)) container.spec = amounts(container);
      container.actuated.reset();
    }
    return EffectiveResources(settled);
  };
  Resources largest = with_each([](const Container& c) { return c.actuated.value_or(c.spec); });
  const auto allocated = [](const Container& c) { return Resources{c.allocated}; };
  largest.requests.RaiseTo(with_each(allocated).requests);
  if (!pod.resize_infeasible) {
    const Resources wanted = with_each([](const Container& c) { return c.spec; });
    largest.requests.RaiseTo(wanted.requests);
    largest.limits.RaiseTo(wanted.limits);
  }
  const Resources charged = EffectiveResources(pod);
  Resources excess;
  for (const auto side : {&Resources::requests, &Resources::limits}) {
    for (const auto& [name, amount] : charged.*side) {
      if (amount > (largest.*side).OrZero(name)) (excess.*side)[name] = amount - (largest.*side).OrZero(name);
    }
  }
  return excess;
}

std::vector<std::string> OmittedQuotaKeys(const Pod& pod) {
  std::vector<std::string> keys;
  if (pod.pod_level != Resources()) return keys;
  for (const std::string name : {kCpu, kMemory}) {
    const auto is_omitted = [&](ResourceList Resources::*side) {
      return std::ranges::any_of(pod.containers, [&](const Container& c) { return !(c.spec.*side).Find(name); });
    };
    if (is_omitted(&Resources::limits)) keys.push_back("limits." + name);
    if (is_omitted(&Resources::requests)) keys.insert(keys.end(), {"requests." + name, name});
  }
  return keys;
}

}  // namespace nodeledger
