#pragma once

#include "accounting/signals/node_report.h"
#include "kube/http.h"
#include "kube/paths.h"

namespace nodeledger {

inline std::string NodeUsagePath(const std::string& node) {
  return std::string(kNodeUsagesPath) + '/' + kube::UrlEncode(node);
}

// A whole NodeUsage, which also serves as a merge patch. Without `node_uid` it names no owner.
std::string NodeUsageJson(const std::string& node, const std::string& node_uid, const NodeReport& report,
                          std::chrono::system_clock::time_point now);

}  // namespace nodeledger
