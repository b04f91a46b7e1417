#include "agent/commands/stored_history.h"

#include <fmt/format.h>

#include "agent/commands/output.h"
#include "collectors/objects/core_kinds.h"
#include "collectors/objects/published_kinds.h"
#include "reporters/history/rows.h"
#include "reporters/totals/book_wire.h"
#include "support/text.h"

namespace nodeledger {
namespace {

// While pods run, the totals are written every few minutes at the least.
constexpr std::chrono::minutes kOldTotals(20);

void RequireListed(const Status& status) {
  if (!status) throw std::runtime_error("the history cannot be read: " + status.error());
}

}  // namespace

StoredHistory::StoredHistory(ObjectSource& source, std::string ns) : source_(source), ns_(std::move(ns)) {
  // The totals come first. A day leaves them only once its objects exist, so no day can be missed.
  ReadTotals();
  today_ = history::DayOf(source.Now());
  if (ns_.empty()) return;
  // The totals learn of a new namespace a little later.
  const auto note_life = [this](JsonView space) {
    Attempt([&] { lives_[ns_] = history::LifeOf(space["metadata"].Require("uid").Text()); });
  };
  source.List(ObjectQuery::Named(kNamespaces, "", ns_), {[] {}, note_life});
}

void StoredHistory::ReadTotals() {
  const auto listed = ListByName(source_, {&kUsageTotals}, DecodeBookPage);
  RequireListed(listed.status());
  std::vector<ListedPage> pages;
  for (const auto& [name, page] : *listed) {
    if (page) pages.push_back(*page);
  }
  const Result<StoredBook> stored = Attempt([&pages] { return JoinBook(std::move(pages)); });
  if (!stored) {
    Warn("the latest days are unknown: " + stored.error());
    has_gap_ = true;
  }
  if (!stored || !stored->book) return;
  const TotalsBook& book = *stored->book;
  archive_.open = book.days;
  archive_.as_of = book.as_of;
  for (const auto& [id, account] : book.accounts) {
    if (!account.namespace_uid.empty())
      lives_[std::string(NamespaceOfSubject(id))] = history::LifeOf(account.namespace_uid);
  }
  if (const auto age = source_.Now() - book.as_of; age > kOldTotals)
    Warn("the latest totals are " + FormatAge(age) + " old; check that the aggregator is running");
}

void StoredHistory::Load(const history::Span& span) {
  constexpr std::size_t kMostMonthsNamed = 24;
  std::vector<std::string> months;
  for (history::Day day = span.first; day < span.end; day = history::Period::MonthOf(day).Days().end)
    months.push_back(history::Period::MonthOf(day).ToString());
  ObjectQuery query{&kUsageHistories};
  if (months.size() <= kMostMonthsNamed)
    query.label_selector = fmt::format("{} in ({})", history::kMonthLabel, fmt::join(months, ","));
  history::Shelf& shelf = archive_.shelf;
  RequireListed(source_.List(query, {[&shelf] { shelf.clear(); },
                                     [&shelf](JsonView object) { Shelve(object, history::Rows::kKept, shelf); }}));
  if (ns_.empty() || lives_.contains(ns_)) return;
  for (const history::Pages* pages :
       archive_.Select({history::Period::MonthOf(span.first).first(), history::Period::MonthOf(span.end).Days().end})
           .parts) {
    const history::RowSource next = history::RowsOf(*pages);
    for (std::optional<history::Row> row = next(); row && row->key.ns <= ns_; row = next()) {
      if (row->key.ns == ns_ && !row->key.life.empty()) lives_[ns_] = row->key.life;
    }
  }
}

history::Archive::Selection StoredHistory::Noted(history::Archive::Selection selection) {
  for (const Finding& finding : selection.damage) Warn(finding.subject + " cannot be used: " + finding.message);
  damage_.insert(selection.damage.begin(), selection.damage.end());
  has_gap_ = has_gap_ || selection.has_gap;
  return selection;
}

history::Archive::Selection StoredHistory::Select(const history::Span& span) { return Noted(archive_.Select(span)); }

history::Archive::Selection StoredHistory::SelectDays(const history::Span& span) {
  return Noted(archive_.SelectDays(span));
}

history::Sums StoredHistory::AddUp(const history::Span& span, const history::Archive::Selection& selection) const {
  history::Sums sums = archive_.AddUp(span, selection);
  if (ns_.empty()) return sums;
  const auto life = lives_.find(ns_);
  if (history::KeepLife(sums.records, ns_, life == lives_.end() ? "" : life->second))
    Warn("an earlier namespace named " + ns_ + " is left out; a statement without -n has it");
  return sums;
}

bool StoredHistory::IsCurrent(const history::RowKey& key) const {
  if (!ns_.empty() && key.ns != ns_) return false;
  const auto life = lives_.find(key.ns);
  return life == lives_.end() || life->second == key.life;
}

}  // namespace nodeledger
