#pragma once

#include "accounting/signals/node_report.h"
#include "accounting/totals/batch.h"
#include "support/json_output.h"

namespace nodeledger {

inline constexpr const char* kNodeUsagesPath = "/apis/nodeledger.io/v1alpha1/nodeusages";

// `writer` names the agent process, so that it can recognise its own write after a lost reply.
JsonOutput NodeUsageSpec(const NodeReport& report, const MeterState& meter, const std::string& writer,
                         std::chrono::system_clock::time_point now);

}  // namespace nodeledger
