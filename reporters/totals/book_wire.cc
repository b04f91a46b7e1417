#include "reporters/totals/book_wire.h"

#include <fmt/format.h>

#include "kinds/fields.h"
#include "kube/api.h"
#include "reporters/history/rows.h"
#include "reporters/history/wire.h"
#include "reporters/publishing/objects.h"
#include "support/text.h"

namespace nodeledger {
namespace {

using Json = JsonOutput;

constexpr const char* kTotalsKind = "UsageTotals";
constexpr const char* kHeadName = "cluster";
constexpr int kBookVersion = 1;

std::string DecimalText(Quantity amount) {
  const Int128 millis = amount.nanos() / Quantity::kNanosPerMilli;
  const auto fraction = static_cast<int>(millis % 1000);
  return fraction == 0 ? fmt::format("{}", millis / 1000) : fmt::format("{}.{:03}", millis / 1000, fraction);
}

WallTime ReadWallTime(JsonView field) {
  const std::optional<WallTime> time = ParseTime(field.Text());
  if (!time) field.Fail("is not a time");
  return *time;
}

std::optional<WallTime> ReadGone(JsonView entry) {
  return entry["goneSince"] ? std::optional(ReadWallTime(entry["goneSince"])) : std::nullopt;
}

Json AccountJson(const std::string& id, const Account& account) {
  Json json = Json::Object().Set("id", id).Set("since", FormatTime(account.since));
  json.Merge(TotalsJson(account.totals, Zeros::kLeftOut));
  if (!account.namespace_uid.empty()) json.Set("uid", account.namespace_uid);
  if (account.gone) json.Set("goneSince", FormatTime(*account.gone));
  return json;
}

Json CursorJson(const std::string& node, const Cursor& cursor) {
  Json json = Json::Object().Set("node", node).Set("countedUntil", cursor.counted_until.count());
  if (cursor.gone) json.Set("goneSince", FormatTime(*cursor.gone));
  return json;
}

void ReadPage(JsonView spec, TotalsBook& book) {
  ReadBetween(spec.Require("version"), kBookVersion, kBookVersion);
  for (const JsonView entry : spec["accounts"].Items()) {
    Account account{
        .since = ReadWallTime(entry.Require("since")), .namespace_uid = entry["uid"].Text(), .gone = ReadGone(entry)};
    for (const TotalsField& field : kTotalsFields) {
      if (const JsonView figure = entry[field.name]) account.totals.*field.figure = ReadAmount(figure);
    }
    account.totals.devices = ReadAmounts(entry["deviceSeconds"]);
    book.accounts.emplace(entry.Require("id").Text(), std::move(account));
  }
  for (const JsonView entry : spec["cursors"].Items()) {
    book.cursors[entry.Require("node").Text()] = {
        MeterTime(ReadBetween(entry.Require("countedUntil"), 0, kLatestMeterTime.count())), ReadGone(entry)};
  }
}

// Cuts a book into pages, and builds only one at a time.
class Paginator {
 public:
  Paginator(const TotalsBook& book, std::size_t page_bytes)
      : book_(book),
        page_bytes_(page_bytes),
        account_(book.accounts.begin()),
        cursor_(book.cursors.begin()),
        day_(book.days.days.begin()) {}

  [[nodiscard]] bool IsDone() const {
    return account_ == book_.accounts.end() && cursor_ == book_.cursors.end() && day_ == book_.days.days.end();
  }

  Json NextPage() {
    constexpr std::size_t kBytesOfAccount = 300;
    constexpr std::size_t kBytesOfSmallEntry = 60;
    Json accounts = Json::Array();
    Json cursors = Json::Array();
    std::size_t bytes = 0;
    for (; account_ != book_.accounts.end() && bytes < page_bytes_; ++account_) {
      accounts.Append(AccountJson(account_->first, account_->second));
      bytes += account_->first.size() + kBytesOfAccount;
      for (const auto& device : account_->second.totals.devices) bytes += device.name.size() + kBytesOfSmallEntry;
    }
    for (; cursor_ != book_.cursors.end() && bytes < page_bytes_; ++cursor_) {
      cursors.Append(CursorJson(cursor_->first, cursor_->second));
      bytes += cursor_->first.size() + kBytesOfSmallEntry;
    }
    Json days = Json::Array();
    while (day_ != book_.days.days.end() && bytes < page_bytes_) {
      const history::Pages& pages = *day_->second;
      days.Append(history::PageJson(pages, page_of_day_));
      bytes += pages.packed[page_of_day_].size() * 4 / 3;
      page_of_day_ = (page_of_day_ + 1) % pages.packed.size();
      if (page_of_day_ == 0) ++day_;
    }
    return Json::Object()
        .Set("version", kBookVersion)
        .Set("revision", book_.revision)
        .Set("accounts", std::move(accounts))
        .Set("cursors", std::move(cursors))
        .Set("days", std::move(days));
  }

 private:
  const TotalsBook& book_;
  std::size_t page_bytes_;
  std::map<std::string, Account>::const_iterator account_;
  std::map<std::string, Cursor>::const_iterator cursor_;
  decltype(history::OpenDays::days)::const_iterator day_;
  std::size_t page_of_day_ = 0;
};

void ReadHead(JsonView spec, TotalsBook& book) {
  book.writer = spec["writer"].Text();
  book.as_of = ReadWallTime(spec.Require("asOf"));
  if (!spec["closedBefore"]) return;
  book.days = {history::DayOf(ReadWallTime(spec["closedBefore"])), ReadWallTime(spec.Require("coveredUntil"))};
}

// Reads every row, because rows that cannot be read would fail each later write.
void JoinDays(std::vector<history::Page> pages, history::OpenDays& open) {
  std::map<history::Day, history::Pages> days;
  for (history::Page& page : pages) {
    history::Pages& day = days[page.heading.period.first()];
    history::AddPage(std::move(page), day);
  }
  for (auto& [day, own] : days) {
    for (const history::RowSource next = history::RowsOf(own); next();) {
    }
    open.days[day] = std::make_shared<const history::Pages>(std::move(own));
  }
}

[[noreturn]] void ThrowDamaged(const std::string& name, const std::string& problem) {
  throw FieldError(
      fmt::format("{} {} {}; it is left as it is, and no totals are counted until it is restored, or until "
                  "{} {} is deleted to give the old totals up",
                  kTotalsKind, name, problem, kTotalsKind, kHeadName));
}

// A write of the head that is still under way may name the left-over pages. Changing the head first makes it fail.
// Returns the head's resourceVersion.
std::string DeleteLeftOvers(kube::Api& api, const StoredBook& stored, WallTime now, const std::string& mark) {
  if (stored.left_over.empty()) return stored.version;
  Json patch = PatchFrom(stored.version);
  SetInPatch(patch, "/spec/cleanedBy", mark);
  Json empty = Json::Object().Set("version", kBookVersion).Set("revision", 0).Set("asOf", FormatTime(now));
  const JsonDocument head =
      stored.version.empty() ? SpecWrite::Of(kTotalsKind, kUsageTotalsPath, kHeadName, "", std::move(empty)).SendTo(api)
                             : api.JsonPatch(kube::ObjectPath(kUsageTotalsPath, kHeadName), patch.Compact());
  for (const BookPage& page : stored.left_over) api.Delete(kube::ObjectPath(kUsageTotalsPath, page.name), page.uid);
  return head.root()["metadata"]["resourceVersion"].Text();
}

}  // namespace

JsonOutput TotalsJson(const Totals& totals, Zeros zeros) {
  Json json = Json::Object();
  for (const TotalsField& field : kTotalsFields) {
    const Quantity amount = totals.*field.figure;
    if (zeros == Zeros::kShown || !amount.IsZero()) json.Add(field.name, DecimalText(amount));
  }
  if (zeros == Zeros::kShown || !totals.devices.empty())
    json.Add("deviceSeconds", ObjectOf(totals.devices, DecimalText));
  return json;
}

ListedPage DecodeBookPage(JsonView object) {
  const JsonView metadata = object["metadata"];
  ListedPage listed{{metadata["name"].Text(), metadata["uid"].Text()}, metadata["resourceVersion"].Text()};
  listed.content = Attempt([&] {
    const JsonView spec = object.Require("spec");
    TotalsBook book{ReadBetween(spec.Require("revision"), 0, INT64_MAX - 1)};
    ReadPage(spec, book);
    for (const JsonView page : spec["days"].Items()) listed.days.push_back(history::DecodePage(page));
    if (listed.page.name != kHeadName) return book;
    ReadHead(spec, book);
    listed.other_pages = spec["pages"].Texts();
    return book;
  });
  return listed;
}

StoredBook ReadBook(kube::Api& api) {
  try {
    return JoinBook(kube::ListAs(api, {kUsageTotalsPath}, DecodeBookPage));
  } catch (const kube::ApiError& error) {
    throw NamingMissingCrd(error, kTotalsKind);
  }
}

StoredBook JoinBook(std::vector<ListedPage> listed) {
  StoredBook stored;
  std::map<std::string, ListedPage*> by_name;
  for (ListedPage& page : listed) {
    by_name[page.page.name] = &page;
    // Someone may have made a copy under another name.
    if (page.page.name.starts_with(std::string(kHeadName) + "-page-")) stored.left_over.push_back(page.page);
  }
  if (!by_name.contains(kHeadName)) return stored;
  const auto content_of = [&by_name](const std::string& name) -> TotalsBook& {
    if (!by_name.contains(name)) ThrowDamaged(name, "is missing");
    Result<TotalsBook>& content = by_name.at(name)->content;
    if (!content) ThrowDamaged(name, "is unreadable: " + content.error());
    return *content;
  };
  TotalsBook& book = content_of(kHeadName);
  std::vector<history::Page> days = std::move(by_name.at(kHeadName)->days);
  for (const std::string& name : by_name.at(kHeadName)->other_pages) {
    book.accounts.merge(content_of(name).accounts);
    book.cursors.merge(content_of(name).cursors);
    std::ranges::move(by_name.at(name)->days, std::back_inserter(days));
    stored.pages.push_back(by_name.at(name)->page);
    std::erase_if(stored.left_over, [&name](const BookPage& page) { return page.name == name; });
  }
  if (const Status joined = Attempt([&] { JoinDays(std::move(days), book.days); }); !joined)
    ThrowDamaged(kHeadName, "has unreadable days: " + joined.error());
  stored.book = std::make_shared<const TotalsBook>(std::move(book));
  stored.version = by_name.at(kHeadName)->version;
  return stored;
}

StoredBook WriteBook(kube::Api& api, std::shared_ptr<const TotalsBook> book, const StoredBook& before,
                     std::uint64_t attempt, std::size_t page_bytes) {
  StoredBook stored{std::move(book)};
  const std::string mark = fmt::format("{}-{}", stored.book->writer, attempt);
  const std::string version = DeleteLeftOvers(api, before, stored.book->as_of, mark);
  Paginator pages(*stored.book, page_bytes);
  Json head = pages.NextPage().Set("writer", stored.book->writer).Set("asOf", FormatTime(stored.book->as_of));
  const history::OpenDays& days = stored.book->days;
  if (days.closed_before)
    head.Set("closedBefore", FormatTime(*days.closed_before)).Set("coveredUntil", FormatTime(days.covered_until));
  while (!pages.IsDone()) {
    const std::string name = fmt::format("{}-page-{}-{}", kHeadName, mark, stored.pages.size() + 1);
    const SpecWrite page = SpecWrite::Of(kTotalsKind, kUsageTotalsPath, name, "", pages.NextPage());
    const JsonDocument reply = page.SendTo(api);
    stored.pages.push_back({name, reply.root()["metadata"]["uid"].Text()});
  }
  head.Set("pages", ArrayOf(stored.pages, [](const BookPage& page) { return page.name; }));
  const JsonDocument reply =
      SpecWrite::Of(kTotalsKind, kUsageTotalsPath, kHeadName, version, std::move(head)).SendTo(api);
  stored.version = reply.root()["metadata"]["resourceVersion"].Text();
  // No write that began from the old head can succeed now, so nothing will ever name these pages again.
  for (const BookPage& page : before.pages) api.Delete(kube::ObjectPath(kUsageTotalsPath, page.name), page.uid);
  if (days.closed_before && !reply.root()["spec"]["closedBefore"])
    throw FieldError("the UsageTotals CRD is too old to keep the history; apply the one in deploy/crds");
  return stored;
}

}  // namespace nodeledger
