#pragma once

// Pages as JSON: in the UsageTotals while their day is open, and then as UsageHistory objects.

#include "accounting/history/pages.h"
#include "support/json_output.h"

namespace nodeledger::history {

inline constexpr const char* kHistoryKind = "UsageHistory";
inline constexpr const char* kHistoriesPath = "/apis/nodeledger.io/v1alpha1/usagehistories";
// Each object has this label, so that a reader can ask for a few months.
inline constexpr const char* kMonthLabel = "nodeledger.io/month";

// One page. `index` counts from 0.
struct Page {
  Heading heading;
  std::size_t index = 0;
  std::size_t count = 0;
  std::string packed;
};

JsonOutput PageJson(const Pages& pages, std::size_t index);
// Throws FieldError, also for a format that this release does not know.
Page DecodePage(JsonView spec);

// Adds a page to those of its period, in which missing ones are empty. Throws FieldError if it is of another edition.
void AddPage(Page page, Pages& pages);
// Empty if all pages are there.
std::optional<std::size_t> FirstMissing(const Pages& pages);

// Such as "day-2027-01-31-page-1".
std::string ObjectName(const Period& period, std::size_t index);
// Empty for a name that is none of ours, such as that of someone's copy.
std::optional<Period> PeriodOfName(std::string_view name);
std::string ObjectJson(const Pages& pages, std::size_t index);

}  // namespace nodeledger::history
