#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/time.h"
#include "kube/access_review.h"

namespace nodeledger {

// Caches the API server's verdicts on scrapers' tokens, keyed by a digest of the token. Reads no clock. Not
// thread-safe.
class AccessCache {
 public:
  // Returns the cached verdict, or nullopt if the token needs a new TokenReview and SubjectAccessReview.
  [[nodiscard]] std::optional<kube::Access> Find(const std::string& digest, Instant now) const;

  // True if the token's last verdict allowed it, and is less than an hour old.
  [[nodiscard]] bool WasAllowed(const std::string& digest, Instant now) const;

  // Records the outcome of a review, and returns the verdict to give the client. `verdict` is empty if the API server
  // gave none. In that case a token that WasAllowed stays allowed, because metrics matter most during an outage.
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
