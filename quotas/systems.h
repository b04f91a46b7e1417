#pragma once

#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "kinds/kind_spec.h"

namespace nodeledger {

struct ResourceQuota;

// The `misplaced` message for CheckOptIn, in a system that does not support inherited bounds.
inline constexpr const char* kInheritedIsForTenants = "inherited works only on the Namespace of a Cozystack tenant";
// The same in a system that supports no enforcement.
inline constexpr const char* kNeverEnforced = "nodeledger never enforces this kind of quota";

// A flag of one system.
struct QuotaSetting {
  std::string_view name;
  std::string_view choices;  // separated by spaces, the default first
  std::string_view help;

  [[nodiscard]] std::string_view In(const QuotaInputs& inputs) const {
    const auto value = inputs.settings.find(name);
    return value == inputs.settings.end() ? choices.substr(0, choices.find(' ')) : std::string_view(value->second);
  }
};

// An object that would make a new pod, and that pod's template.
struct NewPodSource {
  std::string_view group;
  std::string_view kind;
  JsonView workload;
  JsonView metadata;
  JsonView spec;
};

// A code of finding that only one system raises, and that is no error. The aggregator logs it.
struct SystemWarning {
  std::string_view code;
  std::string_view cure;
};

// One quota system. Its folder has a Spec(), which the table in systems.cc lists.
struct QuotaSystemSpec {
  std::span<const KindSpec> kinds;
  QuotaSystemFactory make_system = nullptr;
  // The keys that the system reads by name, separated by spaces. Except for pods, a trailing * matches any suffix.
  std::string_view pod_labels;
  std::string_view pod_annotations;
  std::string_view namespace_labels;
  std::string_view namespace_annotations;
  // The ResourceQuotas that are part of this system's quotas, and so get no entries of their own.
  std::set<const ResourceQuota*> (*folded)(const QuotaInputs& inputs) = nullptr;
  std::string_view resource_quota_marks;  // the labels and annotations by which it knows those
  // True for a ResourceQuota of this system that may have keys which the API server does not know.
  bool (*has_own_keys)(const ResourceQuota& quota) = nullptr;
  // Its ResourceQuotas alone decide admission, so whoever may not read its own kinds still gets an answer.
  bool renders_all_bounds = false;
  // Adds to a new pod's quota labels what its workload says about its queue.
  void (*mark_new_pod)(const NewPodSource& source, QuotaLabels& labels) = nullptr;
  const QuotaSetting* setting = nullptr;
  std::span<const SystemWarning> warnings;
};

// The first is ResourceQuota, which every cluster has.
std::span<const QuotaSystemSpec> QuotaSystems();

// Each of these combines one field of QuotaSystemSpec over all systems.
std::vector<QuotaSystemFactory> QuotaSystemFactories();
std::vector<const KindSpec*> QuotaKinds();
const std::vector<std::string_view>& KeysOfQuotas(std::string_view QuotaSystemSpec::*column);
const SystemWarning* FindSystemWarning(std::string_view code);  // null if no system has it
bool MayHaveOwnKeys(const ResourceQuota& quota);
void MarkNewPod(const NewPodSource& source, QuotaLabels& labels);

// Adds the labels and annotations of an object whose keys are in those two columns.
void ReadMarks(JsonView metadata, std::string_view QuotaSystemSpec::*labels,
               std::string_view QuotaSystemSpec::*annotations, QuotaLabels& marks);

// The ResourceQuotas that are part of no other system's quota, sorted by namespace and name.
std::vector<const ResourceQuota*> StandaloneResourceQuotas(const QuotaInputs& inputs);

}  // namespace nodeledger
