#include "reporters/history/shelf.h"

#include "base/result.h"

namespace nodeledger::history {

Finding DamageOf(const std::string& object, const std::string& problem) {
  return {Severity::kError, "damaged-history", SubjectOf(kHistoryKind, "", object), problem};
}

Finding Shelved::Problem() const {
  return damage ? *damage : DamageOf(ObjectName(pages.heading.period, FirstMissing(pages).value()), "it is missing");
}

void Shelve(JsonView object, Rows rows, Shelf& shelf) {
  const Result<std::string> name = Attempt([object] { return object["metadata"]["name"].Text(); });
  const std::optional<Period> period = name ? PeriodOfName(*name) : std::nullopt;
  if (!period) return;
  Shelved& shelved = shelf[*period];
  const Status read = Attempt([&] {
    shelved.uids[*name] = object["metadata"]["uid"].Text();
    Page page = DecodePage(object.Require("spec"));
    if (ObjectName(page.heading.period, page.index) != *name) throw FieldError("its name does not match its spec");
    if (rows == Rows::kOnlyChecked) std::string("checked").swap(page.packed);
    AddPage(std::move(page), shelved.pages);
  });
  if (!read && !shelved.damage) shelved.damage = DamageOf(*name, read.error());
}

}  // namespace nodeledger::history
