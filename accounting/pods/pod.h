#pragma once

#include <compare>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "accounting/values/resource_list.h"
#include "base/time.h"

namespace nodeledger {

enum class Qos : std::uint8_t { kGuaranteed, kBurstable, kBestEffort };
enum class Phase : std::uint8_t { kPending, kRunning, kSucceeded, kFailed, kUnknown };

// As Kubernetes spells them.
std::string_view ToString(Qos qos);
std::string_view ToString(Phase phase);

inline bool HasEnded(Phase phase) { return phase == Phase::kSucceeded || phase == Phase::kFailed; }

struct PodName {
  std::string ns;
  std::string name;

  [[nodiscard]] std::string Subject() const { return "Pod/" + ns + '/' + name; }
  auto operator<=>(const PodName&) const = default;
};

// The labels of an object that some quota system reads.
using QuotaLabels = std::map<std::string, std::string, std::less<>>;

// Empty if there is no such label.
std::string_view LabelOf(const QuotaLabels& labels, std::string_view key);

struct Resources {
  ResourceList requests;
  ResourceList limits;

  bool operator==(const Resources&) const = default;
};

struct Container {
  enum class Role : std::uint8_t { kInit, kSidecar, kApp };

  std::string name;
  Role role = Role::kApp;
  Resources spec;
  std::optional<Resources> actuated;  // status.resources
  ResourceList allocated;             // status.allocatedResources
  std::string id;                     // the container ID without its scheme; empty unless running

  bool operator==(const Container&) const = default;
};

// One of a pod's resource claims.
struct PodClaim {
  std::string name;           // within the pod
  std::string claim;          // the ResourceClaim; empty until it has been made from the template
  std::string from_template;  // empty if the pod names the claim itself

  bool operator==(const PodClaim&) const = default;
};

// The fields of a Pod that bear on accounting. Amounts are never negative.
struct Pod {
  PodName name;
  std::string uid;
  std::string static_uid;  // for a mirror pod, the UID under which the kubelet runs it
  std::string node;
  Phase phase = Phase::kPending;
  Qos qos = Qos::kBestEffort;
  std::vector<Container> containers;   // init containers and sidecars in their order, then the rest
  std::vector<std::string> debug_ids;  // container IDs of running ephemeral containers
  Resources pod_level;                 // spec.resources
  ResourceList pod_level_granted;      // the larger of status.resources and status.allocatedResources
  ResourceList overhead;
  bool resize_pending = false;  // an in-place resize is requested or in progress
  bool resize_infeasible = false;
  std::string runtime_class;
  std::string priority_class;
  QuotaLabels quota_labels;
  bool is_named_nodeledger = false;  // by its label app.kubernetes.io/name
  std::vector<PodClaim> claims;
  std::string refusal;  // the reason, if the kubelet refused to admit the pod
  bool has_deadline = false;
  bool has_cross_namespace_affinity = false;
  std::optional<WallTime> start_time;
  std::optional<WallTime> charged_until;  // for a terminating pod: when quotas stop counting it

  // Fails if the pod's requests or limits could not be read. Such a pod has no amounts here, but still holds what the
  // kubelet allocated to it.
  Status validity;

  // The UID in checkpoints and cgroup names. For a mirror pod it comes from an annotation, which can be forged.
  [[nodiscard]] const std::string& KubeletUid() const { return static_uid.empty() ? uid : static_uid; }

  bool operator==(const Pod&) const = default;
};

// False for a sidecar, and if the pod has no container of that name.
bool IsInitContainer(const Pod& pod, std::string_view name);

// Shared, so that a snapshot of a cache copies no pods.
using PodList = std::vector<std::shared_ptr<const Pod>>;

}  // namespace nodeledger
