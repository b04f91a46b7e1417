#pragma once

#include <set>

#include "accounting/history/statement.h"
#include "reporters/history/shelf.h"

namespace nodeledger::history {

// The stored history, as a command has read it.
struct Archive {
  // The pages that make up some days.
  struct Selection {
    std::vector<const Pages*> parts;  // oldest first
    std::set<Finding> damage;         // every object of those days that cannot be used
    bool has_gap = false;             // nothing stands in for one of them
  };

  Shelf shelf;
  OpenDays open;
  std::optional<WallTime> as_of;  // of the totals; empty if there are none

  // Takes a whole month where it can. Throws std::runtime_error if the span has a part of a month whose days are no
  // longer kept.
  [[nodiscard]] Selection Select(const Span& span) const;
  // Takes only days, as far as they are kept.
  [[nodiscard]] Selection SelectDays(const Span& span) const;
  // Throws FieldError if some rows cannot be read.
  [[nodiscard]] Sums AddUp(const Span& span, const Selection& selection) const;
};

}  // namespace nodeledger::history
