#include "accounting/quota/opt_in.h"

namespace nodeledger {

void CheckOptIn(const std::string& subject, const OptIn& opt_in, const char* misplaced, Findings& findings) {
  const auto report = [&](const std::string& problem) {
    findings.push_back({Severity::kWarning, "invalid-opt-in", subject, std::string(kOptInKey) + ": " + problem});
  };
  if (opt_in.is_label) report("it is set as a label, but must be an annotation");
  if (opt_in.has_unknown_word) report("it takes cpu, inherited or cpu,inherited, and any other word has no effect");
  if (opt_in.IsAskedFor() && misplaced != nullptr) report(misplaced);
}

}  // namespace nodeledger
