#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "accounting/usage/cgroup_sample.h"

// Rates from pairs of samples. A recreated cgroup or a counter that falls gives no rate, never a wrong one.

namespace nodeledger {

// In CPUs. `window` must be positive.
inline Quantity CpuRate(Duration spent, Duration window) {
  return Quantity::Nanos(spent.count() * Quantity::kNanosPerUnit / window.count());
}

// To the nearest millicore: finer digits of a measured rate are noise.
std::optional<Quantity> Millicores(std::optional<Quantity> rate);

// One cgroup at both ends of a window. The samples must outlive this object.
class CgroupWindow {
 public:
  // `earlier` may be null.
  CgroupWindow(const CgroupSample* earlier, const CgroupSample& later);

  // Null if there is no earlier sample, or if the cgroup was recreated between the samples.
  [[nodiscard]] const CgroupSample* earlier() const { return earlier_; }
  [[nodiscard]] const CgroupSample& later() const { return *later_; }

  [[nodiscard]] Use Measure() const;

  // The fraction of CFS periods in which the cgroup was throttled, or 0 if no period elapsed.
  [[nodiscard]] std::optional<double> Throttled() const;

 private:
  const CgroupSample* earlier_;
  const CgroupSample* later_;
};

// One pod's cgroups at both ends of a window.
struct PodWindow {
  std::vector<CgroupWindow> parts;  // disjoint cgroups that cover the whole pod; the pod's own cgroup is first
  std::map<std::string, CgroupWindow> children;
  bool same_children = false;  // no child cgroup was added or removed during the window

  // `earlier` may be null.
  static PodWindow Of(const PodCgroup* earlier, const PodCgroup& later);

  [[nodiscard]] Use Measure() const;

  // True if a counter of CPU time has fallen, or has risen faster than a node with `cpus` CPUs allows.
  [[nodiscard]] bool HasCounterJumped(std::optional<std::size_t> cpus) const;

  // True if nothing has ever run in the pod's cgroup.
  [[nodiscard]] bool IsUnused() const;

  // The highest throttling among the pod's cgroup and its containers, because the kernel counts throttling in the
  // cgroup that has the CFS quota.
  [[nodiscard]] std::optional<double> Throttled() const;

  [[nodiscard]] std::optional<std::map<int, std::uint64_t>> MemoryByZone() const;
};

}  // namespace nodeledger
