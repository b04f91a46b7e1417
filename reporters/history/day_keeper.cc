#include "reporters/history/day_keeper.h"

#include <algorithm>

#include "reporters/history/rows.h"
#include "support/log.h"

namespace nodeledger::history {
namespace {

constexpr std::chrono::days kOneDay(1);
constexpr std::chrono::minutes kLeapOfClock(10);
// An agent needs a few reports and acknowledgements to deliver a backlog.
constexpr int kRoutinesToSettle = 8;
constexpr int kRoutinesBetweenLevels = 20;
// A node reports about once in two routines, so looking more often would show little more.
constexpr int kLooksPerRoutine = 15;
// Bounds the book while the archive cannot be written.
constexpr std::size_t kMostDaysInBook = 2UL * kDaysKept;

std::string LifeIn(const TotalsBook& book, std::string_view ns) {
  const auto account = book.accounts.find(NamespaceAccount(std::string(ns)));
  return account == book.accounts.end() ? "" : LifeOf(account->second.namespace_uid);
}

using TotalsById = std::map<std::string, Totals>;

TotalsById TotalsIn(const Interval& window, const TotalsBook& book, const QuotaLedger& quotas,
                    const DayKeeper::Counted& counted) {
  TotalsById sums;
  counted.replay([&](const Batch& batch, const Interval& time) {
    if (time.to <= window.from || time.from >= window.to) return;
    VisitCharges(book, batch, quotas, [&](const Totals& consumed, const Charged& charged) {
      const Totals share = ShareOf(consumed, time, window);
      if (share == Totals()) return;
      for (const std::string_view id : charged.accounts) sums[std::string(id)] += share;
      if (!charged.ns_without_quota.empty()) sums[NoQuotaRow(std::string(charged.ns_without_quota))] += share;
    });
  });
  return sums;
}

// Levels that were seen before a namespace was created again may be another tenant's, and are left out.
RowSource RowsToAdd(const TotalsById& totals, const std::map<std::string, Levels>& levels, const TotalsBook& next,
                    const TotalsBook& stored) {
  std::vector<std::pair<std::string_view, const std::string*>> order;
  order.reserve(std::max(totals.size(), levels.size()));
  for (const auto& [id, own] : totals) order.emplace_back(NamespaceOfSubject(id), &id);
  for (const auto& [id, own] : levels) {
    if (!totals.contains(id)) order.emplace_back(NamespaceOfSubject(id), &id);
  }
  std::ranges::sort(order, {}, [](const auto& row) { return std::tie(row.first, *row.second); });
  return [&, order = std::move(order), at = std::size_t()]() mutable -> std::optional<Row> {
    if (at == order.size()) return std::nullopt;
    const auto [ns, id] = order[at++];
    Row row{{std::string(ns), LifeIn(next, ns), *id}};
    if (const auto own = totals.find(*id); own != totals.end()) row.record.totals = own->second;
    const std::string life_before = LifeIn(stored, ns);
    const auto own = levels.find(*id);
    if (own != levels.end() && (life_before.empty() || life_before == row.key.life)) row.record.levels = own->second;
    return row;
  };
}

Span OpenSpan(const OpenDays& days, Day today) {
  // A day that is closed by a clock that ran far ahead would otherwise take everything until that date.
  const Day first = days.closed_before > today + kOneDay ? today : days.closed_before.value_or(today);
  return {std::max(first, today - kOneDay * (kDaysKept - 1)), std::max(first, today) + kOneDay};
}

void DropClosed(OpenDays& days, const std::set<Day>& archived) {
  for (const Day day : archived) days.days.erase(day);
  for (; days.days.size() > kMostDaysInBook; days.days.erase(days.days.begin())) {
    Log(LogLevel::kWarning, "the history of " + Period::OfDay(days.days.begin()->first).ToString() +
                                " is given up, because no UsageHistory could be written for it");
  }
}

}  // namespace

void DayKeeper::Watch(const ClusterLedger& ledger, const NodeTracker& nodes, bool is_complete, Duration routine) {
  const ClusterSnapshot& cluster = *ledger.snapshot;
  // The days that a clock leaps over have not happened, and must not push real ones out of the archive.
  const Duration clock_lead = cluster.wall_time.time_since_epoch() - cluster.taken.time_since_epoch();
  if (!began_ || std::chrono::abs(clock_lead - clock_lead_) > kLeapOfClock) began_ = cluster.wall_time;
  clock_lead_ = clock_lead;
  routine_ = routine;
  closing_.Note(!is_complete || nodes.HasStaleNodes(), routine * kRoutinesToSettle, cluster.taken);
  if (levels_in_ || cluster.taken - watched_at_ < routine / kLooksPerRoutine) return;
  watch_.Observe(ledger, nodes);
  watched_at_ = cluster.taken;
}

bool DayKeeper::IsDue(const TotalsBook& stored, const std::set<Day>& archived, WallTime now) const {
  const bool has_levels = !watch_.by_id().empty() &&
                          (watch_.day() != DayOf(now) ||
                           now - std::max(stored.as_of, began_.value_or(now)) >= routine_ * kRoutinesBetweenLevels);
  return has_levels || levels_in_ || !archived.empty() || closing_.ClosesBefore(now) > stored.days.closed_before;
}

void DayKeeper::Advance(TotalsBook& next, const TotalsBook& stored, const QuotaLedger& quotas, const Counted& counted,
                        const std::set<Day>& archived) {
  const WallTime now = next.as_of;
  OpenDays& days = next.days;
  DropClosed(days, archived);
  const Span open = OpenSpan(days, DayOf(now));
  // After an outage, the first batches show that the agents went on counting.
  WallTime covered_from = now;
  if (counted.earliest || closing_.has_settled()) {
    const WallTime earliest = std::chrono::floor<std::chrono::seconds>(counted.earliest.value_or(now));
    covered_from = std::max(std::min(earliest, began_.value_or(now)), days.covered_until);
    days.covered_until = now;
  }
  const Day day_of_levels = std::clamp(watch_.day(), open.first, open.end - kOneDay);
  for (Day day = open.first; day < open.end; day += kOneDay) {
    const Interval window = WindowOf(day, open);
    const std::chrono::seconds covered = std::min<WallTime>(now, day + kOneDay) - std::max<WallTime>(covered_from, day);
    const TotalsById totals =
        counted.earliest && counted.earliest < window.to ? TotalsIn(window, next, quotas, counted) : TotalsById();
    static const std::map<std::string, Levels> kNoLevels;
    const auto& levels = day == day_of_levels ? watch_.by_id() : kNoLevels;
    if (covered.count() <= 0 && totals.empty() && levels.empty()) continue;
    std::shared_ptr<const Pages>& pages = days.days[day];
    Pages added = WithRows(pages ? *pages : Pages{{Period::OfDay(day)}}, RowsToAdd(totals, levels, next, stored));
    added.heading.covered = std::min<std::chrono::seconds>(added.heading.covered + std::max(covered, {}), kOneDay);
    pages = std::make_shared<const Pages>(std::move(added));
  }
  days.closed_before = std::max(open.first, closing_.ClosesBefore(now).value_or(open.first));
  levels_in_ = {next.writer, next.revision};
}

void DayKeeper::NoteStored(const TotalsBook& stored) {
  if (levels_in_ == std::pair(stored.writer, stored.revision)) watch_.Clear();
  levels_in_.reset();
}

}  // namespace nodeledger::history
