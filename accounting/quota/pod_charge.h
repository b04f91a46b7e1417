#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "accounting/pods/pod.h"
#include "accounting/quota/packed_resources.h"

namespace nodeledger {

// What quotas need of a pod. There is one for each pod of the cluster, so it is kept small.
struct PodCharge {
  // What most pods have none of.
  struct Rare {
    std::string priority_class;
    QuotaLabels labels;
    ResourceList overhead;
    std::optional<ResourceList> spec_requests;   // without a resize; only if that differs from `requests`
    std::optional<ResourceList> plain_requests;  // without overhead, and with sidecars as init containers; likewise

    bool operator==(const Rare&) const = default;
  };

  PodName name;
  PackedResources requests;  // effective
  PackedResources limits;
  std::shared_ptr<const Rare> rare_if_any;
  std::optional<WallTime> charged_until;
  Phase phase = Phase::kPending;
  Qos qos = Qos::kBestEffort;
  bool is_bound = false;
  bool has_deadline = false;
  bool has_cross_namespace_affinity = false;

  bool operator==(const PodCharge& other) const;
  [[nodiscard]] const Rare& rare() const;
  [[nodiscard]] bool IsCharged(WallTime now) const {
    return !HasEnded(phase) && (!charged_until || now <= *charged_until);
  }
};

// Shared, so that a snapshot of a cache copies none.
using PodCharges = std::vector<std::shared_ptr<const PodCharge>>;

PodCharge ChargeOf(const Pod& pod);

}  // namespace nodeledger
