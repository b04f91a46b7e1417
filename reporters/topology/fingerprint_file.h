#pragma once

#include "accounting/ledger.h"
#include "support/log.h"

namespace nodeledger {

// Keeps the pods behind the fingerprint in a file, in the form that the scheduler's debugging tools read. A failure is
// logged. For one thread.
class FingerprintFile {
 public:
  explicit FingerprintFile(std::string path) : path_(std::move(path)) {}

  void Update(const Ledger& ledger);

 private:
  std::string path_;
  std::optional<std::vector<PodName>> written_;
  ProblemLog log_{"the fingerprint file"};
};

}  // namespace nodeledger
