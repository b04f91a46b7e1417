#include "quotas/systems.h"

#include <algorithm>
#include <array>

#include "kinds/field_selection.h"
#include "quotas/capsule/system.h"
#include "quotas/cozystack/system.h"
#include "quotas/elastic/systems.h"
#include "quotas/kueue/system.h"
#include "quotas/openshift/system.h"
#include "quotas/resource_quota/system.h"
#include "quotas/unmodelled/system.h"
#include "quotas/volcano/system.h"
#include "support/text.h"

namespace nodeledger {

std::span<const QuotaSystemSpec> QuotaSystems() {
  static const std::vector<QuotaSystemSpec> kSystems = {
      resource_quota::Spec(), koordinator::Spec(), scheduler_plugins::Spec(), cozystack::Spec(),  kueue::Spec(),
      volcano::Spec(),        openshift::Spec(),   capsule::Spec(),           unmodelled::Spec(),
  };
  return kSystems;
}

std::vector<QuotaSystemFactory> QuotaSystemFactories() {
  std::vector<QuotaSystemFactory> factories;
  for (const QuotaSystemSpec& system : QuotaSystems()) factories.push_back(system.make_system);
  return factories;
}

std::vector<const KindSpec*> QuotaKinds() {
  std::vector<const KindSpec*> kinds;
  for (const QuotaSystemSpec& system : QuotaSystems()) {
    for (const KindSpec& kind : system.kinds) kinds.push_back(&kind);
  }
  return kinds;
}

const std::vector<std::string_view>& KeysOfQuotas(std::string_view QuotaSystemSpec::*column) {
  using Spec = QuotaSystemSpec;
  static constexpr std::array kColumns = {&Spec::pod_labels, &Spec::pod_annotations, &Spec::namespace_labels,
                                          &Spec::namespace_annotations, &Spec::resource_quota_marks};
  static const auto kKeys = [] {
    std::array<std::vector<std::string_view>, kColumns.size()> keys;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      for (const Spec& system : QuotaSystems())
        std::ranges::copy(Split(system.*kColumns.at(i), ' '), std::back_inserter(keys.at(i)));
    }
    return keys;
  }();
  return kKeys.at(std::ranges::find(kColumns, column) - kColumns.begin());
}

void ReadMarks(JsonView metadata, std::string_view QuotaSystemSpec::*labels,
               std::string_view QuotaSystemSpec::*annotations, QuotaLabels& marks) {
  for (const auto& [field, column] : {std::pair("labels", labels), {"annotations", annotations}}) {
    const JsonView all = metadata[field];
    for (const std::string_view key : KeysOfQuotas(column)) {
      if (const JsonView value = all[key]) marks.emplace(key, value.Text());
      if (!key.ends_with('*')) continue;
      for (const auto& member : all.Members()) {
        if (MatchesName(key, member.first)) marks.emplace(member.first, member.second.Text());
      }
    }
  }
}

void MarkNewPod(const NewPodSource& source, QuotaLabels& labels) {
  for (const QuotaSystemSpec& system : QuotaSystems()) {
    if (system.mark_new_pod != nullptr) system.mark_new_pod(source, labels);
  }
}

std::vector<const ResourceQuota*> StandaloneResourceQuotas(const QuotaInputs& inputs) {
  std::vector<const ResourceQuota*> quotas = inputs.objects.Sorted<ResourceQuota>();
  for (const QuotaSystemSpec& system : QuotaSystems()) {
    if (system.folded == nullptr || std::ranges::count(inputs.systems, system.make_system) == 0) continue;
    const std::set<const ResourceQuota*> folded = system.folded(inputs);
    std::erase_if(quotas, [&folded](const ResourceQuota* quota) { return folded.contains(quota); });
  }
  return quotas;
}

const SystemWarning* FindSystemWarning(std::string_view code) {
  for (const QuotaSystemSpec& system : QuotaSystems()) {
    const auto warning = std::ranges::find(system.warnings, code, &SystemWarning::code);
    if (warning != system.warnings.end()) return &*warning;
  }
  return nullptr;
}

bool MayHaveOwnKeys(const ResourceQuota& quota) {
  return std::ranges::any_of(QuotaSystems(), [&quota](const QuotaSystemSpec& system) {
    return system.has_own_keys != nullptr && system.has_own_keys(quota);
  });
}

}  // namespace nodeledger
