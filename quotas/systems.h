#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "kinds/kind_spec.h"

namespace nodeledger {

struct ResourceQuota;

// For CheckOptIn, in a system without inherited bounds.
inline constexpr const char* kInheritedIsForTenants = "inherited works only on the Namespace of a Cozystack tenant";

// One quota system: a row of the table in systems.cc.
struct QuotaSystemSpec {
  std::span<const KindSpec> kinds;
  QuotaSystemFactory make_system = nullptr;
  std::string_view pod_labels;        // those that it reads, separated by spaces
  std::string_view namespace_labels;  // likewise; here a name that ends in * stands for all that start with it
  // True for a ResourceQuota that is part of one of this system's quotas, and so gets no entry of its own.
  bool (*folds_in)(const ResourceQuota& quota) = nullptr;
};

std::span<const QuotaSystemSpec> QuotaSystems();

// These gather the columns of that table.
std::vector<QuotaSystemFactory> QuotaSystemFactories();
std::vector<const KindSpec*> QuotaKinds();
const std::vector<std::string_view>& PodLabelsOfQuotas();
const std::vector<std::string_view>& NamespaceLabelsOfQuotas();
bool IsFoldedIn(const ResourceQuota& quota);

}  // namespace nodeledger
