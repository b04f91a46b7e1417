#include "accounting/usage/overhead.h"

#include <algorithm>
#include <utility>

namespace nodeledger {
namespace {

// The kubelet's figures cover a different window, so they can exceed the pod's total. The overhead is then unknown.
std::optional<Quantity> Beyond(std::optional<Quantity> total, std::optional<Quantity> containers, bool same_window) {
  if (!total || !containers || (*containers > *total && !same_window)) return std::nullopt;
  return Remainder(*total, *containers);
}

}  // namespace

const CgroupWindow* HostCgroupOf(const PodWindow& window, const std::string& container_id) {
  const auto child = window.children.find(container_id);
  if (child == window.children.end() || child->second.later().cpu_time == Duration()) return nullptr;
  return &child->second;
}

Use MeasureOverhead(const Pod& pod, const PodWindow& window, const std::map<std::string, Use>* reported) {
  Use containers = Use::Zero();
  std::size_t running = 0;
  bool all_on_host = true;
  const auto add = [&](const std::string& id, const std::string& name) {
    ++running;
    if (const CgroupWindow* cgroup = HostCgroupOf(window, id)) return containers + cgroup->Measure();
    all_on_host = false;
    if (reported == nullptr || !reported->contains(name)) return Use();
    return containers + Use{reported->at(name).cpu, reported->at(name).memory};
  };
  for (const Container& container : pod.containers) {
    if (!container.id.empty()) containers = add(container.id, container.name);
  }
  for (const std::string& id : pod.debug_ids) containers = add(id, "");

  // One child cgroup is the sandbox. Any further children are containers that the pod's status does not show yet, and
  // must not be counted as overhead.
  const auto used =
      std::ranges::count_if(window.children, [&](const auto& c) { return HostCgroupOf(window, c.first); });
  if (running == 0 || std::cmp_greater(used, running + 1)) return {};
  const Use total = window.Measure();
  return {window.same_children ? Beyond(total.cpu, containers.cpu, all_on_host) : std::nullopt,
          Beyond(total.memory, containers.memory, all_on_host)};
}

bool HasSandboxedContainers(const Pod& pod, const PodCgroup& cgroup) {
  const PodWindow window = PodWindow::Of(nullptr, cgroup);
  return std::ranges::any_of(pod.containers, [&window](const Container& container) {
    return !container.id.empty() && HostCgroupOf(window, container.id) == nullptr;
  });
}

}  // namespace nodeledger
