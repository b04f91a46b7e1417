#pragma once

#include "accounting/signals/quota_use.h"
#include "reporters/quota_lines.h"
#include "reporters/text/table.h"
#include "support/json_output.h"

namespace nodeledger {

// Such as "cpu=2,memory=1Gi".
std::string AvailableByKey(const QuotaLine& line);

std::string DrawQuotas(const QuotaLines& lines, const TextStyle& style);
JsonOutput QuotaLinesJson(const QuotaLines& lines);

}  // namespace nodeledger
