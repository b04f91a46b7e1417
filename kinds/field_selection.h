#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/json_output.h"

namespace nodeledger {

// Names the fields to keep of a mapping, as in "spec{nodeName containers{name resources} resourceClaims{}}".
// A name by itself keeps the whole field. Braces select within a mapping, or within each mapping of a list, so empty
// braces keep only the fact that the field is there. A name that ends in * stands for all names that start with it.
class FieldSelection {
 public:
  // Adds to the selection. The text must outlive it.
  FieldSelection& Add(std::string_view text);

  [[nodiscard]] JsonOutput Apply(JsonView value) const;

 private:
  void Parse(std::string_view& text);

  std::string_view name_;
  bool is_whole_ = false;
  std::vector<FieldSelection> fields_;
};

// True if `name` is `pattern`, or starts with what comes before the * that ends `pattern`.
bool MatchesName(std::string_view pattern, std::string_view name);

}  // namespace nodeledger
