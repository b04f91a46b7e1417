#pragma once

#include <compare>
#include <optional>
#include <string_view>

namespace nodeledger {

struct KubeletVersion {
  int major = 0;
  int minor = 0;

  // Reads a Node's kubeletVersion, such as "v1.31.4-eks-2d5f260". Empty if the text does not start like that.
  static std::optional<KubeletVersion> Parse(std::string_view text);

  auto operator<=>(const KubeletVersion&) const = default;
};

// The kubelet's behaviour that depends on its version. Each field has a row in rules.cc.
struct KubeletRules {
  // The memory manager refuses a set of several zones if one of them has pinned memory for a different set.
  bool protects_memory_groups = true;
};

// An unknown version gets the newest rules.
KubeletRules RulesOf(const std::optional<KubeletVersion>& version);

}  // namespace nodeledger
