#pragma once

#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "accounting/pods/pod.h"
#include "accounting/quota/packed_resources.h"
#include "accounting/values/shared_text.h"

namespace nodeledger {

// The fields of a pod that quota accounting needs. Every pod in the cluster has a PodCharge, so keep it small.
struct PodCharge {
  // Fields that are empty for most pods, and so are allocated only when needed.
  struct Rare {
    std::string priority_class;
    QuotaLabels labels;
    ResourceList overhead;
    // The requests in the spec, ignoring any in-place resize. Set only if they differ from `requests`.
    std::optional<ResourceList> spec_requests;
    // The requests without overhead or pod-level resources, counting sidecars as ordinary init containers. Set only if
    // they differ from `requests`.
    std::optional<ResourceList> plain_requests;
    Resources resize_excess;  // see ResizeExcess
    std::string runtime_class;

    bool operator==(const Rare&) const = default;
  };

  SharedText ns;
  std::string name;
  PackedResources requests;  // effective
  PackedResources limits;
  std::shared_ptr<const Rare> rare_if_any;
  WallTime charged_until = WallTime::max();  // see Pod::charged_until
  Phase phase = Phase::kPending;
  Qos qos = Qos::kBestEffort;
  bool is_scheduled = false;
  bool has_deadline = false;
  bool has_cross_namespace_affinity = false;

  bool operator==(const PodCharge& other) const;
  [[nodiscard]] const Rare& rare() const;
  [[nodiscard]] auto SortKey() const { return std::tie(*ns, name); }
  [[nodiscard]] bool IsTerminating() const { return charged_until != WallTime::max(); }
  [[nodiscard]] bool IsCharged(WallTime now) const { return !HasEnded(phase) && now <= charged_until; }
};

// Shared pointers, so that taking a snapshot of the pod cache copies no PodCharge.
using PodCharges = std::vector<std::shared_ptr<const PodCharge>>;

PodCharge ChargeOf(const Pod& pod);

}  // namespace nodeledger
