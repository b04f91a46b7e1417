#pragma once

#include <map>
#include <string>

#include "accounting/ledger.h"
#include "support/json.h"

namespace nodeledger {

// One quota, from our own Ledger or from its published QuotaUsage.
struct QuotaLine {
  struct Figures {
    std::optional<Quantity> ceiling;
    std::optional<Quantity> requested;
    std::optional<Quantity> used;
    std::string bound_by;
  };

  std::string id;
  std::string parent;
  Figures cpu;
  Figures memory;
  std::string measured_on;              // the nodes whose pods `used` covers
  std::string state;                    // empty unless read from a QuotaUsage
  std::string resources;                // as in the dump; kept as JSON, which -o json passes on as it was published
  std::optional<WallTime> measured_at;  // empty unless read from a QuotaUsage
  std::optional<Duration> overdue_age;  // set if the aggregator has missed two refreshes of the QuotaUsage
  std::string unsound;                  // the message of the QuotaUsage's condition Unsound, if that holds
};

// By id.
using QuotaLines = std::map<std::string, QuotaLine>;

QuotaLines LinesOf(const Ledger& ledger);
// Throws FieldError.
QuotaLine LineOfQuotaUsage(JsonView object, WallTime now);

// Drops the quotas outside namespace `ns`. An empty `ns` keeps them all.
void KeepNamespace(QuotaLines& lines, const std::string& ns);

}  // namespace nodeledger
