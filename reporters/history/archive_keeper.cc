#include "reporters/history/archive_keeper.h"

#include <algorithm>

#include "kube/api.h"
#include "reporters/history/rows.h"
#include "reporters/history/shelf.h"
#include "reporters/publishing/objects.h"

namespace nodeledger::history {
namespace {

constexpr int kIntervalsUntilRetry = 120;
constexpr int kObjectsPerList = 10;

// One pass over the archive, on a writer's thread. Throws kube::ApiError.
class Tidying {
 public:
  Tidying(kube::Api& api, const OpenDays& open) : api_(api), open_(open), closed_before_(open.closed_before.value()) {}

  void Run() {
    Survey();
    for (const auto& [day, pages] : open_.days) {
      if (day < closed_before_ && Store(*pages)) archived.insert(day);
    }
    std::set<Period> months;
    for (const auto& [period, shelved] : shelf_) {
      if (const Period month = Period::MonthOf(period.first()); month.Days().end <= closed_before_)
        months.insert(month);
    }
    while (months.size() > kMonthsKept) months.erase(months.begin());
    for (const Period& month : months) {
      if (!IsWhole(month)) AddUp(month);
    }
    Expire(months.size() < kMonthsKept ? Day::min() : months.begin()->first());
    for (const auto& [period, shelved] : shelf_) {
      if (!shelved.IsWhole()) problems.push_back(shelved.Problem());
    }
  }

  std::set<Day> archived;
  Findings problems;

 private:
  void Survey() {
    try {
      api_.List({.path = kHistoriesPath, .page_size = kObjectsPerList}, "",
                {[this] { shelf_.clear(); }, [this](JsonView object) { Shelve(object, Rows::kOnlyChecked, shelf_); }});
    } catch (const kube::ApiError& error) {
      throw NamingMissingCrd(error, kHistoryKind);
    }
  }

  [[nodiscard]] bool IsWhole(const Period& period) const {
    return shelf_.contains(period) && shelf_.at(period).IsWhole();
  }

  // Creates the objects that are missing. False if others are in their place.
  bool Store(const Pages& pages) {
    const Period& period = pages.heading.period;
    Shelved& shelved = shelf_[period];
    if (!shelved.uids.empty() && !shelved.damage && shelved.pages.heading != pages.heading)
      shelved.damage =
          DamageOf(shelved.uids.begin()->first, "it differs from what was counted for " + period.ToString());
    for (std::size_t i = 0; i < pages.packed.size() && !shelved.damage; ++i) {
      if (shelved.uids.contains(ObjectName(period, i))) continue;
      const JsonDocument created = CreateObject(api_, kHistoryKind, kHistoriesPath, ObjectJson(pages, i));
      Shelve(created.root(), Rows::kOnlyChecked, shelf_);
    }
    return shelved.IsWhole();
  }

  // False if the day cannot be read.
  bool AddDayTo(Pages& month, const Period& day) {
    Shelf read;
    for (const auto& [name, uid] : shelf_.at(day).uids) {
      const JsonDocument object = api_.Get(kube::ObjectPath(kHistoriesPath, name));
      Shelve(object.root(), Rows::kKept, read);
    }
    const Pages& pages = read[day].pages;
    const Status added = Attempt([&] {
      if (!read[day].IsWhole()) throw FieldError(read[day].Problem().message);
      month = WithRows(month, RowsOf(pages));
    });
    if (!added) shelf_.at(day).damage = DamageOf(ObjectName(day, 0), added.error());
    month.heading.covered += pages.heading.covered;
    month.heading.days.push_back(static_cast<int>((day.first() - month.heading.period.first()).count()) + 1);
    return added.ok();
  }

  // A month waits until every day of it can be read. Its days are kept for that long.
  void AddUp(const Period& month) {
    std::vector<Period> days;
    for (Day day = month.first(); day < month.Days().end; day += std::chrono::days(1)) {
      const Period period = Period::OfDay(day);
      if (!shelf_.contains(period)) continue;
      if (!IsWhole(period)) return;
      days.push_back(period);
    }
    if (days.empty() || (shelf_.contains(month) && shelf_.at(month).damage)) return;
    Pages sum{{month}};
    if (std::ranges::all_of(days, [&](const Period& day) { return AddDayTo(sum, day); })) Store(sum);
  }

  // It goes by what exists and not by the date, so that neither a wrong clock nor a long uninstall deletes anything.
  void Expire(Day oldest_month) {
    std::vector<Period> expired;
    const auto is_closed_day = [this](const Shelf::value_type& entry) {
      return !entry.first.is_month() && entry.first.first() < closed_before_;
    };
    std::ptrdiff_t days_left = std::ranges::count_if(shelf_, is_closed_day);
    for (const auto& entry : shelf_) {
      const Period& period = entry.first;
      const bool is_old_day = is_closed_day(entry) && days_left-- > kDaysKept;
      const bool is_in_month = is_old_day && IsWhole(Period::MonthOf(period.first()));
      if (!entry.second.damage && (is_in_month || period.first() < oldest_month)) expired.push_back(period);
    }
    for (const Period& period : expired) {
      for (const auto& [name, uid] : shelf_.at(period).uids) api_.Delete(kube::ObjectPath(kHistoriesPath, name), uid);
      shelf_.erase(period);
    }
  }

  kube::Api& api_;
  const OpenDays& open_;
  const Day closed_before_;
  Shelf shelf_;
};

}  // namespace

void ArchiveKeeper::Reconcile(const OpenDays& stored, Instant now, Findings& findings) {
  Append(findings, problems_);
  std::erase_if(archived_, [&stored](Day day) { return !stored.days.contains(day) || day >= stored.closed_before; });
  const bool retries = !problems_.empty() && now - tidied_at_ >= interval_ * kIntervalsUntilRetry;
  if (!stored.closed_before || (stored.closed_before == tidied_before_ && !retries)) return;
  const auto send = [this, now, stored](kube::Api& api) {
    Tidying tidying(api, stored);
    tidying.Run();
    return [this, now, before = stored.closed_before, days = tidying.archived, problems = tidying.problems] {
      tidied_before_ = before;
      tidied_at_ = now;
      archived_ = days;
      problems_ = problems;
    };
  };
  // A write of an earlier leader has landed. The next pass finds it.
  const auto excuses = [](const kube::ApiError& error) { return error.status() == kube::kConflict; };
  queue_.Offer({Lane::kHistory, kHistoriesPath, &status_}, [send, excuses] { return Write{send, excuses}; });
}

}  // namespace nodeledger::history
