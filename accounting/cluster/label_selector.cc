#include "accounting/cluster/label_selector.h"

#include <algorithm>
#include <charconv>
#include <optional>

namespace nodeledger {
namespace {

using LabelOperator = LabelRequirement::Operator;

std::optional<std::int64_t> WholeNumberIn(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

bool Holds(const LabelRequirement& requirement, const std::optional<std::string_view>& value) {
  const bool is_listed = value && std::ranges::count(requirement.values, *value) != 0;
  switch (requirement.op) {
    case LabelOperator::kIn:
      return is_listed;
    case LabelOperator::kNotIn:
      return !is_listed;
    case LabelOperator::kExists:
      return value.has_value();
    case LabelOperator::kDoesNotExist:
      return !value;
    case LabelOperator::kGt:
    case LabelOperator::kLt:
      break;
  }
  if (!value || requirement.values.size() != 1) return false;
  const std::optional<std::int64_t> actual = WholeNumberIn(*value);
  const std::optional<std::int64_t> bound = WholeNumberIn(requirement.values.front());
  return actual && bound && (requirement.op == LabelOperator::kGt ? *actual > *bound : *actual < *bound);
}

class SelectorReader {
 public:
  explicit SelectorReader(std::string_view text) : rest_(text) {}

  std::optional<LabelSelector> Read() {
    LabelSelector selector;
    do {
      if (!ReadRequirement(selector.emplace_back())) return std::nullopt;
    } while (Take(","));
    return rest_.empty() ? std::optional(selector) : std::nullopt;
  }

 private:
  bool ReadRequirement(LabelRequirement& requirement) {
    requirement.op = Take("!") ? LabelOperator::kDoesNotExist : LabelOperator::kExists;
    requirement.key = Word();
    if (requirement.key.empty()) return false;
    if (requirement.op == LabelOperator::kDoesNotExist) return true;
    for (const auto& [sign, op] : {std::pair("==", LabelOperator::kIn),
                                   {"=", LabelOperator::kIn},
                                   {"!=", LabelOperator::kNotIn},
                                   {">", LabelOperator::kGt},
                                   {"<", LabelOperator::kLt}}) {
      if (!Take(sign)) continue;
      requirement = {requirement.key, op, {Word()}};
      return (op != LabelOperator::kGt && op != LabelOperator::kLt) || WholeNumberIn(requirement.values.front());
    }
    const std::string word = Word();
    if (word.empty()) return true;
    if ((word != "in" && word != "notin") || !Take("(")) return false;
    requirement.op = word == "in" ? LabelOperator::kIn : LabelOperator::kNotIn;
    do {
      requirement.values.push_back(Word());
    } while (Take(","));
    return Take(")");
  }

  void SkipSpaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size())); }

  bool Take(std::string_view sign) {
    SkipSpaces();
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  std::string Word() {
    SkipSpaces();
    std::string word(rest_.substr(0, rest_.find_first_of(" ,()=!<>")));
    rest_.remove_prefix(word.size());
    return word;
  }

  std::string_view rest_;
};

}  // namespace

Result<LabelSelector> ParseLabelSelector(std::string_view text) {
  if (std::optional<LabelSelector> selector = SelectorReader(text).Read()) return *std::move(selector);
  return Failure{'"' + std::string(text) + "\" is not a label selector like pool=gpu,zone in (a,b)"};
}

bool Selects(const LabelSelector& selector, const LabelSet& labels, std::string_view name) {
  return std::ranges::all_of(selector, [&](const LabelRequirement& requirement) {
    if (requirement.is_about_name) return Holds(requirement, name);
    const auto label = labels.find(requirement.key);
    return Holds(requirement, label == labels.end() ? std::nullopt : std::optional<std::string_view>(label->second));
  });
}

}  // namespace nodeledger
