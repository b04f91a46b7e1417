#pragma once

#include <string_view>

#include "accounting/usage/cgroup_sample.h"

namespace nodeledger {

// Parses the response of the kubelet's /stats/summary. Throws std::runtime_error.
ReportedPods ParseStatsSummary(std::string_view body);

}  // namespace nodeledger
