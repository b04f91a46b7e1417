#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace nodeledger {

using LabelSet = std::map<std::string, std::string, std::less<>>;

struct LabelRequirement {
  enum class Operator : std::uint8_t { kIn, kNotIn, kExists, kDoesNotExist, kGt, kLt };

  std::string key;
  Operator op = Operator::kIn;
  std::vector<std::string> values;
  bool is_about_name = false;  // from matchFields

  bool operator==(const LabelRequirement&) const = default;
};

// All of the requirements must hold.
using LabelSelector = std::vector<LabelRequirement>;

// Reads kubectl's syntax, such as "pool=gpu,zone in (a,b),!spot".
Result<LabelSelector> ParseLabelSelector(std::string_view text);
bool Selects(const LabelSelector& selector, const LabelSet& labels, std::string_view name = "");

}  // namespace nodeledger
