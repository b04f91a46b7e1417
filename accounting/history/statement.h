#pragma once

#include "accounting/history/period.h"
#include "accounting/history/record.h"

namespace nodeledger::history {

// The history of some days, added up.
struct Sums {
  Span span;
  WallTime until;  // the end of the span, or the time of the latest totals if that is earlier
  bool is_final = false;
  std::chrono::seconds covered{};  // see Heading
  Records records;
};

struct StatementLine {
  enum class Kind : std::uint8_t { kNamespace, kQuota, kNoQuota, kUnattributed, kTotal };

  Kind kind = Kind::kNamespace;
  RowKey key;
  Record record;
  double measured = 0;  // from 0 to 1
};

struct Statement {
  enum class By : std::uint8_t { kNamespace, kQuota };

  Span span;
  WallTime until;
  bool is_final = false;
  By by = By::kNamespace;
  std::vector<StatementLine> lines;  // by namespace and id
  StatementLine total;               // of all pods, each counted once
};

// Leaves out the quotas and namespaces in which no pod ran.
Statement MakeStatement(const Sums& sums, Statement::By by);

// Keeps only the rows of one life of a namespace. True if that drops a row of another life.
bool KeepLife(Records& records, const std::string& ns, const std::string& life);

}  // namespace nodeledger::history
