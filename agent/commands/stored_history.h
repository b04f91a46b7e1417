#pragma once

// Reads the history for a command.

#include "collectors/objects/object_source.h"
#include "reporters/history/archive.h"

namespace nodeledger {

class StoredHistory {
 public:
  // Reads the totals. Throws std::runtime_error if they cannot be listed. `source` must outlive this object.
  // With a namespace, only the rows of its present life are given, or of its last one if it is gone.
  StoredHistory(ObjectSource& source, std::string ns);

  // Reads the months that `span` touches. Call it once, and before what follows. Throws std::runtime_error.
  void Load(const history::Span& span);

  // Both warn of each damaged object. Select throws like Archive::Select.
  history::Archive::Selection Select(const history::Span& span);
  history::Archive::Selection SelectDays(const history::Span& span);
  [[nodiscard]] history::Sums AddUp(const history::Span& span, const history::Archive::Selection& selection) const;

  // False for a row of a namespace that has since been created again, or of another than the chosen namespace.
  [[nodiscard]] bool IsCurrent(const history::RowKey& key) const;

  [[nodiscard]] history::Day today() const { return today_; }
  [[nodiscard]] const std::set<Finding>& damage() const { return damage_; }
  // True if some answer has lacked what a damaged object holds.
  [[nodiscard]] bool has_gap() const { return has_gap_; }

 private:
  void ReadTotals();
  history::Archive::Selection Noted(history::Archive::Selection selection);

  ObjectSource& source_;
  const std::string ns_;
  history::Day today_;
  history::Archive archive_;
  std::map<std::string, std::string> lives_;  // of the namespaces that exist, or did lately
  std::set<Finding> damage_;
  bool has_gap_ = false;
};

}  // namespace nodeledger
