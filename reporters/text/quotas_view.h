#pragma once

#include "accounting/ledger.h"
#include "accounting/signals/quota_use.h"
#include "reporters/text/table.h"
#include "support/json.h"
#include "support/json_output.h"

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
  std::string measured_on;  // whose pods `used` covers
  std::string state;        // only a published one has a state
  std::string resources;    // the dump's, as JSON
};

// By id.
using QuotaLines = std::map<std::string, QuotaLine>;

QuotaLines LinesOf(const Ledger& ledger);
// Throws FieldError.
QuotaLine LineOfQuotaUsage(JsonView object);

// Drops those outside `ns`, unless that is empty.
void KeepNamespace(QuotaLines& lines, const std::string& ns);

std::string DrawQuotas(const QuotaLines& lines, const TextStyle& style);
JsonOutput QuotaLinesJson(const QuotaLines& lines);

}  // namespace nodeledger
