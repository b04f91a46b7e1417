#include "reporters/history/wire.h"

#include <fmt/format.h>

#include <algorithm>

#include "kinds/fields.h"
#include "reporters/history/rows.h"
#include "reporters/publishing/objects.h"
#include "support/text.h"

namespace nodeledger::history {
namespace {

constexpr int kHistoryVersion = 1;
constexpr std::int64_t kMostPages = 10'000;
constexpr std::int64_t kLongestMonth = 31;

}  // namespace

JsonOutput PageJson(const Pages& pages, std::size_t index) {
  const Heading& heading = pages.heading;
  JsonOutput json = JsonOutput::Object()
                        .Set("version", kHistoryVersion)
                        .Set("period", heading.period)
                        .Set("page", index + 1)
                        .Set("pages", pages.packed.size())
                        .Set("edition", heading.edition)
                        .Set("coveredSeconds", heading.covered.count());
  if (heading.period.is_month()) json.Set("days", ArrayOf(heading.days));
  return std::move(json).Set("rows", EncodeBase64(pages.packed.at(index)));
}

Page DecodePage(JsonView spec) {
  const JsonView version = spec.Require("version");
  if (version.Integer() != kHistoryVersion) version.Fail(version.Text() + " is not a format that this release knows");
  const std::optional<Period> period = Period::Parse(spec.Require("period").Text());
  if (!period) spec["period"].Fail("is neither a day nor a month");
  const std::chrono::seconds length = period->Days().end - period->first();
  Page page{{*period, static_cast<std::uint32_t>(ReadBetween(spec.Require("edition"), 0, UINT32_MAX)),
             std::chrono::seconds(ReadBetween(spec.Require("coveredSeconds"), 0, length.count()))}};
  for (const JsonView day : spec["days"].Items())
    page.heading.days.push_back(static_cast<int>(ReadBetween(day, 1, kLongestMonth)));
  const std::int64_t count = ReadBetween(spec.Require("pages"), 1, kMostPages);
  page.count = count;
  page.index = ReadBetween(spec.Require("page"), 1, count) - 1;
  page.packed = DecodeBase64(spec.Require("rows").Text()).value_or("");
  CheckPacking(page.packed);
  return page;
}

void AddPage(Page page, Pages& pages) {
  if (pages.packed.empty()) pages = {page.heading, std::vector<std::string>(page.count)};
  if (pages.heading != page.heading || pages.packed.size() != page.count)
    throw FieldError("it does not agree with the other pages of " + page.heading.period.ToString());
  pages.packed[page.index] = std::move(page.packed);
}

std::optional<std::size_t> FirstMissing(const Pages& pages) {
  const auto missing = std::ranges::find_if(pages.packed, &std::string::empty);
  if (missing == pages.packed.end() && !pages.packed.empty()) return std::nullopt;
  return missing - pages.packed.begin();
}

std::string ObjectName(const Period& period, std::size_t index) {
  return fmt::format("{}-{}-page-{}", period.is_month() ? "month" : "day", period.ToString(), index + 1);
}

std::optional<Period> PeriodOfName(std::string_view name) {
  constexpr std::string_view kBeforeNumber = "-page-";
  const std::size_t start = name.find('-') + 1;
  const std::size_t end = name.find(kBeforeNumber, start);
  if (end == std::string_view::npos) return std::nullopt;
  const std::optional<Period> period = Period::Parse(name.substr(start, end - start));
  const auto number = ParseNumber<std::size_t>(name.substr(end + kBeforeNumber.size()));
  return period && number && ObjectName(*period, *number - 1) == name ? period : std::nullopt;
}

std::string ObjectJson(const Pages& pages, std::size_t index) {
  const Period& period = pages.heading.period;
  JsonOutput metadata = JsonOutput::Object()
                            .Set("name", ObjectName(period, index))
                            .Set("labels", JsonOutput::Object().Set(kMonthLabel, Period::MonthOf(period.first())));
  return OwnObjectJson(kHistoryKind, std::move(metadata)).Set("spec", PageJson(pages, index)).Compact();
}

}  // namespace nodeledger::history
