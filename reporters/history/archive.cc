#include "reporters/history/archive.h"

#include <algorithm>

#include "reporters/history/rows.h"

namespace nodeledger::history {
namespace {

void AddDay(const Archive& archive, Day day, Archive::Selection& selection) {
  const auto open = archive.open.days.find(day);
  const auto shelved = archive.shelf.find(Period::OfDay(day));
  const bool is_shelved = shelved != archive.shelf.end();
  if (open != archive.open.days.end()) {
    // Its objects are being written, or cannot be because others are in their place.
    selection.parts.push_back(open->second.get());
    if (is_shelved && shelved->second.damage) selection.damage.insert(shelved->second.Problem());
  } else if (is_shelved && shelved->second.IsWhole()) {
    selection.parts.push_back(&shelved->second.pages);
  } else if (is_shelved) {
    selection.damage.insert(shelved->second.Problem());
    selection.has_gap = true;
  }
}

// True if the month has a day within `span` that `days` lacks. A month that cannot be read may have any day.
bool HasOtherDays(const Shelved& month, const Period& period, const Span& span, const Archive::Selection& days) {
  const std::vector<int>& listed = month.pages.heading.days;
  for (Day day = span.first; day < span.end; day += std::chrono::days(1)) {
    const bool may_have = listed.empty() || std::ranges::count(listed, (day - period.first()).count() + 1) != 0;
    const auto is_day = [day](const Pages* pages) { return pages->heading.period.first() == day; };
    if (may_have && std::ranges::none_of(days.parts, is_day)) return true;
  }
  return false;
}

Archive::Selection SelectInMonth(const Archive& archive, const Period& period, const Span& span) {
  const auto found = archive.shelf.find(period);
  if (found == archive.shelf.end()) return archive.SelectDays(span);
  const Shelved& month = found->second;
  if (month.IsWhole() && span.Contains(period.Days())) return {{&month.pages}};
  Archive::Selection days = archive.SelectDays(span);
  const bool has_more = HasOtherDays(month, period, span, days);
  if (month.IsWhole() && has_more && !days.has_gap) {
    throw std::runtime_error("only the last " + std::to_string(kDaysKept) + " days are kept one by one, so " +
                             period.ToString() + " can be had only as a whole month");
  }
  if (!month.IsWhole() && (month.damage || has_more)) days.damage.insert(month.Problem());
  days.has_gap = days.has_gap || has_more;
  return days;
}

}  // namespace

Archive::Selection Archive::SelectDays(const Span& span) const {
  Selection selection;
  for (Day day = span.first; day < span.end; day += std::chrono::days(1)) AddDay(*this, day, selection);
  return selection;
}

Archive::Selection Archive::Select(const Span& span) const {
  Selection all;
  for (Day first = span.first; first < span.end; first = Period::MonthOf(first).Days().end) {
    const Period month = Period::MonthOf(first);
    Selection own = SelectInMonth(*this, month, {first, std::min(span.end, month.Days().end)});
    all.parts.insert(all.parts.end(), own.parts.begin(), own.parts.end());
    all.damage.merge(own.damage);
    all.has_gap = all.has_gap || own.has_gap;
  }
  return all;
}

Sums Archive::AddUp(const Span& span, const Selection& selection) const {
  Sums sums{span, std::clamp<WallTime>(as_of.value_or(span.end), span.first, span.end), open.closed_before >= span.end};
  for (const Pages* pages : selection.parts) {
    sums.covered += pages->heading.covered;
    const RowSource next = RowsOf(*pages);
    while (std::optional<Row> row = next()) sums.records[std::move(row->key)] += row->record;
  }
  JoinUnknownLives(sums.records);
  return sums;
}

}  // namespace nodeledger::history
