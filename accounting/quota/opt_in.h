#pragma once

#include <string>

#include "accounting/finding.h"

namespace nodeledger {

inline constexpr const char* kOptInKey = "nodeledger.io/enforce";

// What the annotation of that name lists.
struct OptIn {
  bool cpu = false;
  bool inherited = false;
  bool has_unknown_word = false;
  bool is_label = false;  // the key is among the labels, where it means nothing

  [[nodiscard]] bool IsAskedFor() const { return cpu || inherited; }
  bool operator==(const OptIn&) const = default;
};

// Appends an invalid-opt-in finding for each way in which the object asks for enforcement to no effect.
// `misplaced` says why a well-formed annotation has no effect on this object. It is null if the annotation has one.
void CheckOptIn(const std::string& subject, const OptIn& opt_in, const char* misplaced, Findings& findings);

}  // namespace nodeledger
