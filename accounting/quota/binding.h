#pragma once

#include "accounting/quota/pod_charge.h"

namespace nodeledger {

// All that decides which quotas count a pod. With it, a pod that no longer exists can still be counted.
struct Binding {
  struct Traits {
    std::string priority_class;
    QuotaLabels labels;
    bool is_best_effort = false;
    bool has_deadline = false;
    bool has_cross_namespace_affinity = false;

    auto operator<=>(const Traits&) const = default;
  };

  Traits traits;
  std::string ns;

  static Binding Of(const Pod& pod);
  // A nameless pod without requests, which every quota system binds as it would bind the real one.
  [[nodiscard]] PodCharge AsPod() const;

  auto operator<=>(const Binding&) const = default;
};

}  // namespace nodeledger
