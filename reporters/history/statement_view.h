#pragma once

#include "accounting/history/statement.h"
#include "reporters/text/table.h"
#include "support/json_output.h"

namespace nodeledger::history {

// Such as "2027-01", or "2027-01-04 to 2027-01-10".
std::string DescribeSpan(const Span& span);

std::string RenderStatement(const Statement& statement, const TextStyle& style);
std::string StatementCsv(const Statement& statement);
JsonOutput StatementJson(const Statement& statement);

}  // namespace nodeledger::history
