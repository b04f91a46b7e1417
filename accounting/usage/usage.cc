#include "accounting/usage/usage.h"

#include <algorithm>

#include "accounting/usage/cpu_counter.h"
#include "accounting/values/resource_list.h"

namespace nodeledger {
namespace {

template <typename T>
std::optional<T> Rise(const std::optional<T>& earlier, const std::optional<T>& later) {
  return earlier && later && *later >= *earlier ? std::optional<T>(*later - *earlier) : std::nullopt;
}

}  // namespace

std::optional<Quantity> Millicores(std::optional<Quantity> rate) {
  if (!rate) return std::nullopt;
  return NearestMilli(*rate);
}

CgroupWindow::CgroupWindow(const CgroupSample* earlier, const CgroupSample& later)
    : earlier_(earlier != nullptr && earlier->inode == later.inode && earlier->taken < later.taken ? earlier : nullptr),
      later_(&later) {}

Use CgroupWindow::Measure() const {
  Use use;
  if (later_->working_set) use.memory = Quantity::Bytes(*later_->working_set);
  if (earlier_ == nullptr) return use;
  if (const auto spent = Rise(earlier_->cpu_time, later_->cpu_time)) {
    use.cpu = CpuRate(*spent, later_->taken - earlier_->taken);
  }
  return use;
}

std::optional<double> CgroupWindow::Throttled() const {
  if (earlier_ == nullptr) return std::nullopt;
  const auto periods = Rise(earlier_->periods, later_->periods);
  const auto throttled = Rise(earlier_->throttled_periods, later_->throttled_periods);
  if (!periods || !throttled) return std::nullopt;
  return *periods == 0 ? 0.0 : std::min(1.0, static_cast<double>(*throttled) / static_cast<double>(*periods));
}

PodWindow PodWindow::Of(const PodCgroup* earlier, const PodCgroup& later) {
  PodWindow window;
  window.parts.emplace_back(earlier == nullptr ? nullptr : &earlier->total, later.total);
  window.same_children = earlier != nullptr && earlier->children.size() == later.children.size();
  for (const auto& [id, child] : later.children) {
    const bool existed = earlier != nullptr && earlier->children.contains(id);
    const CgroupWindow pair(existed ? &earlier->children.at(id) : nullptr, child);
    window.same_children = window.same_children && pair.earlier() != nullptr;
    window.children.emplace(id, pair);
    if (child.outside_pod) window.parts.push_back(pair);
  }
  if (later.overhead) {
    window.parts.emplace_back(earlier != nullptr && earlier->overhead ? &*earlier->overhead : nullptr, *later.overhead);
  }
  return window;
}

Use PodWindow::Measure() const {
  Use total = Use::Zero();
  for (const CgroupWindow& part : parts) total = total + part.Measure();
  return total;
}

bool PodWindow::HasCounterJumped(std::optional<std::size_t> cpus) const {
  const auto has_jumped = [cpus](const CgroupWindow& cgroup) {
    const CgroupSample* earlier = cgroup.earlier();
    const CgroupSample& later = cgroup.later();
    return earlier != nullptr && earlier->cpu_time && later.cpu_time &&
           !IsPossibleCpuTime(*later.cpu_time - *earlier->cpu_time, later.taken - earlier->taken, cpus);
  };
  return std::ranges::any_of(parts, has_jumped) ||
         std::ranges::any_of(children, [&](const auto& child) { return has_jumped(child.second); });
}

bool PodWindow::IsUnused() const {
  const CgroupSample& own = parts.front().later();
  return children.empty() && own.cpu_time == Duration() && own.working_set == 0U;
}

std::optional<double> PodWindow::Throttled() const {
  std::optional<double> worst = parts.front().Throttled();
  for (const auto& [id, child] : children) worst = std::max(worst, child.Throttled());
  return worst;
}

std::optional<std::map<int, std::uint64_t>> PodWindow::MemoryByZone() const {
  std::map<int, std::uint64_t> total;
  for (const CgroupWindow& part : parts) {
    const auto& by_zone = part.later().memory_by_zone;
    if (!by_zone) return std::nullopt;
    for (const auto& [zone, bytes] : *by_zone) total[zone] += bytes;
  }
  return total;
}

}  // namespace nodeledger
