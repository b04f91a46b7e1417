#pragma once

#include "accounting/signals/node_report.h"
#include "kube/http.h"

namespace nodeledger {

inline constexpr const char* kNodeUsagesPath = "/apis/nodeledger.io/v1alpha1/nodeusages";

inline std::string NodeUsagePath(const std::string& node) {
  return std::string(kNodeUsagesPath) + '/' + kube::UrlEncode(node);
}

// A whole NodeUsage, which also serves as a merge patch. If `node_uid` is empty, it has no ownerReferences.
std::string NodeUsageJson(const std::string& node, const std::string& node_uid, const NodeReport& report,
                          std::chrono::system_clock::time_point now);

// A merge patch for the status of a NodeUsage.
// It fails with a conflict unless the object's resourceVersion is still `version`.
std::string BudgetPatch(const std::string& version, const IssuedBudget& issued);

}  // namespace nodeledger
