#pragma once

#include <string>

#include "accounting/finding.h"

namespace nodeledger {

inline constexpr const char* kOptInKey = "nodeledger.io/enforce";

// The parsed value of the kOptInKey annotation.
struct OptIn {
  bool cpu = false;
  bool inherited = false;
  bool has_unknown_word = false;
  bool is_label = false;  // the key was set as a label, which has no effect

  [[nodiscard]] bool IsAskedFor() const { return cpu || inherited; }
  bool operator==(const OptIn&) const = default;
};

// Appends an invalid-opt-in finding for each mistake that makes the object's opt-in ineffective.
// `misplaced` says why even a well-formed annotation has no effect on this object. Pass null if it does take effect.
void CheckOptIn(const std::string& subject, const OptIn& opt_in, const char* misplaced, Findings& findings);

}  // namespace nodeledger
