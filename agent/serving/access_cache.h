#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/time.h"
#include "kube/access_review.h"

namespace nodeledger {

// The API server's verdicts on scrapers' tokens, by a digest of the token. It reads no clock. For one thread at a time.
class AccessCache {
 public:
  // Empty if the token needs a review.
  [[nodiscard]] std::optional<kube::Access> Find(const std::string& digest, Instant now) const;

  // True if a review has allowed it within the last hour.
  [[nodiscard]] bool WasAllowed(const std::string& digest, Instant now) const;

  // Takes the outcome of a review, which is empty if the server gave no verdict, and returns what to tell the client.
  // Metrics matter most during an outage, so then a token that WasAllowed stays allowed.
  std::optional<kube::Access> Note(const std::string& digest, std::optional<kube::Access> verdict, Instant now);

 private:
  struct Entry {
    kube::Access access = kube::Access::kUnauthenticated;
    Instant review_at;
    Instant forget_at;
  };

  std::map<std::string, Entry> entries_;
};

}  // namespace nodeledger
