#pragma once

// A TotalsBook as UsageTotals objects. One object, the head, has the first page and names the others. Those never
// change. So one write of the head replaces the whole book, or nothing.

#include "accounting/totals/book.h"
#include "kube/api.h"
#include "reporters/history/wire.h"
#include "support/json_output.h"

namespace nodeledger {

inline constexpr const char* kUsageTotalsPath = "/apis/nodeledger.io/v1alpha1/usagetotals";

enum class Zeros : std::uint8_t { kShown, kLeftOut };

// Each figure is a plain decimal number in a string, which is also a valid quantity.
JsonOutput TotalsJson(const Totals& totals, Zeros zeros);

struct BookPage {
  std::string name;
  std::string uid;
};

struct StoredBook {
  std::shared_ptr<const TotalsBook> book;  // null if there is no head
  std::string version;                     // of the head
  std::vector<BookPage> pages;             // those that the head names
  std::vector<BookPage> left_over;         // from writes that have failed, or are still under way
};

// What a list of the UsageTotals has shown of one object.
struct ListedPage {
  BookPage page;
  std::string version;
  Result<TotalsBook> content;
  std::vector<history::Page> days;
  std::vector<std::string> other_pages;
};
ListedPage DecodeBookPage(JsonView object);

// Throws FieldError if the book is damaged, or in a format that this release does not know.
StoredBook JoinBook(std::vector<ListedPage> listed);
// Lists and joins the pages. Also throws kube::ApiError.
StoredBook ReadBook(kube::Api& api);

// Replaces `before`, unless the head has changed since. `attempt` must differ from call to call.
// Throws kube::ApiError, and the write may then have happened or not.
StoredBook WriteBook(kube::Api& api, std::shared_ptr<const TotalsBook> book, const StoredBook& before,
                     std::uint64_t attempt, std::size_t page_bytes);

}  // namespace nodeledger
