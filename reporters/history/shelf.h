#pragma once

#include "accounting/finding.h"
#include "reporters/history/wire.h"

namespace nodeledger::history {

// The UsageHistory objects of one period.
struct Shelved {
  Pages pages;
  std::map<std::string, std::string> uids;  // by the object's name
  std::optional<Finding> damage;            // the first object that cannot be used

  [[nodiscard]] bool IsWhole() const { return !damage && !FirstMissing(pages); }
  // Names an object that is damaged or missing. The period must not be whole.
  [[nodiscard]] Finding Problem() const;
};

using Shelf = std::map<Period, Shelved>;

enum class Rows : std::uint8_t { kKept, kOnlyChecked };

// Takes one object of a list. Ignores an object whose name is none of ours.
void Shelve(JsonView object, Rows rows, Shelf& shelf);

Finding DamageOf(const std::string& object, const std::string& problem);

}  // namespace nodeledger::history
