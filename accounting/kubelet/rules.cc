#include "accounting/kubelet/rules.h"

#include <array>
#include <charconv>

namespace nodeledger {
namespace {

struct VersionedRule {
  KubeletVersion since;
  bool KubeletRules::*holds = nullptr;
};

constexpr std::array kRules = {
    VersionedRule{{1, 32}, &KubeletRules::protects_memory_groups},
};

// Takes `prefix` and then a number from the front of `text`.
bool TakeVersionPart(std::string_view& text, char prefix, int& number) {
  if (!text.starts_with(prefix)) return false;
  const auto [end, error] = std::from_chars(text.begin() + 1, text.end(), number);
  text.remove_prefix(end - text.begin());
  return error == std::errc() && number >= 0;
}

}  // namespace

std::optional<KubeletVersion> KubeletVersion::Parse(std::string_view text) {
  KubeletVersion version;
  const bool is_valid = TakeVersionPart(text, 'v', version.major) && TakeVersionPart(text, '.', version.minor);
  return is_valid ? std::optional(version) : std::nullopt;
}

KubeletRules RulesOf(const std::optional<KubeletVersion>& version) {
  KubeletRules rules;
  for (const VersionedRule& rule : kRules) rules.*rule.holds = !version || *version >= rule.since;
  return rules;
}

}  // namespace nodeledger
