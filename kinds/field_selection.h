#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/json_output.h"

namespace nodeledger {

// Names the fields to keep in a JSON object, as in "spec{nodeName containers{name resources} schedulingGates{}}".
// A name by itself keeps the whole field. Braces select within an object, or within each object of an array.
// Empty braces keep only the fact that the field exists. A name that ends in * matches by prefix.
class FieldSelection {
 public:
  // Adds to the selection. `text` must outlive this object.
  FieldSelection& Add(std::string_view text);

  [[nodiscard]] JsonOutput Apply(JsonView value) const;

 private:
  void Parse(std::string_view& text);

  std::string_view name_;
  bool is_whole_ = false;
  std::vector<FieldSelection> fields_;
};

// True if `name` equals `pattern`. A `pattern` that ends in * matches by prefix.
bool MatchesName(std::string_view pattern, std::string_view name);

}  // namespace nodeledger
