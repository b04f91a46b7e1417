#include "accounting/api_server/pod_validation.h"

#include <algorithm>
#include <set>

#include "accounting/api_server/resource_names.h"
#include "accounting/pods/pod_cost.h"

namespace nodeledger {
namespace {

bool IsWholePages(std::string_view name, Quantity amount) {
  const Result<Quantity> page = Quantity::Parse(name.substr(name.find('-') + 1));
  return page && *page > Quantity() && page->IsWhole() &&
         amount.RoundedUpTo(Quantity::Units(1)).nanos() % page->nanos() == 0;
}

// Empty if nothing is wrong with that resource.
std::string FaultOf(const std::string& name, const Resources& resources) {
  if (!IsContainerResource(name)) return DescribeUnknownResource(name);
  const std::optional<Quantity> request = resources.requests.Find(name);
  const std::optional<Quantity> limit = resources.limits.Find(name);
  const auto stated = [&name](Quantity amount) { return amount.ToString() + " of " + name; };
  if (request && limit && *request > *limit)
    return "the request of " + stated(*request) + " is above the limit of " + limit->ToString();
  if (MayOvercommit(name)) return "";
  if (!limit || request.value_or(*limit) != *limit)
    return name + " cannot be overcommitted, so it needs a limit that equals its request";
  if (IsExtendedResource(name)) return limit->IsWhole() ? "" : stated(*limit) + " is not a whole number";
  return IsWholePages(name, *limit) ? "" : stated(*limit) + " is not a whole number of pages";
}

void Validate(const Resources& resources, const std::string& who, Objections& objections) {
  ResourceList all = resources.limits;
  all.RaiseTo(resources.requests);
  for (const auto& [name, amount] : all) {
    if (const std::string fault = FaultOf(name, resources); !fault.empty()) objections.push_back(who + ": " + fault);
  }
  const bool has_huge_pages = std::ranges::any_of(all, [](const auto& entry) { return IsHugePages(entry.name); });
  if (has_huge_pages && !all.Find(kCpu) && !all.Find(kMemory))
    objections.push_back(who + ": huge pages need a request or limit for cpu or memory beside them");
}

void ValidatePodLevel(const Pod& pod, Objections& objections) {
  constexpr const char* kWho = "spec.resources";
  const auto require_cover = [&objections](const std::string& name, Quantity own, Quantity needed, const char* side,
                                           const std::string& whose) {
    if (needed <= own) return;
    objections.push_back(std::string(kWho) + ": the " + side + " of " + own.ToString() + " of " + name +
                         " is below the " + needed.ToString() + " of " + whose);
  };
  Validate(pod.pod_level, kWho, objections);
  const ResourceList requested = AggregateContainers(pod, [](const Container& c) { return c.spec.requests; });
  const ResourceList limited = AggregateContainers(pod, [](const Container& c) { return c.spec.limits; });
  // Each name that has a limit has a request by now.
  for (const auto& [name, request] : pod.pod_level.requests) {
    if (!IsPodLevelResource(name))
      objections.push_back(std::string(kWho) + " takes only cpu, memory and huge pages, and not " + name);
    require_cover(name, request, requested.OrZero(name), "request", "its containers together");
  }
  for (const auto& [name, limit] : pod.pod_level.limits) {
    if (IsHugePages(name)) require_cover(name, limit, limited.OrZero(name), "limit", "its containers together");
    for (const Container& container : pod.containers) {
      if (container.role == Container::Role::kApp)
        require_cover(name, limit, container.spec.limits.OrZero(name), "limit", "container " + container.name);
    }
  }
}

}  // namespace

Objections ValidateResources(const Pod& pod) {
  Objections objections;
  std::set<std::string_view> names;
  for (const Container& container : pod.containers) {
    Validate(container.spec, "container " + container.name, objections);
    if (!names.insert(container.name).second && !container.name.empty())
      objections.push_back("two containers are named " + container.name);
  }
  ValidatePodLevel(pod, objections);
  Validate({.limits = pod.overhead}, "overhead", objections);
  return objections;
}

}  // namespace nodeledger
