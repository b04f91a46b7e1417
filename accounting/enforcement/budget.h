#pragma once

// What the aggregator tells a node: the status of its NodeUsage.

#include <string>
#include <vector>

#include "accounting/values/quantity.h"
#include "base/time.h"

namespace nodeledger {

enum class EnforcementMode : std::uint8_t { kOff, kDryRun, kOn };

// No pod is capped below this, whatever it requests.
inline constexpr Quantity kLeastCap = Quantity::Millis(10);

struct QuotaBudget {
  std::string id;
  std::optional<std::size_t> parent;  // an earlier one of the same budget
  std::optional<Quantity> ceiling;    // for the whole cluster, less the use of pods that cannot be capped
  Quantity spare;                     // this node's part of what nobody uses of it
  Quantity weight;
  bool is_limiting = false;  // its demand has been above its ceiling, and not yet well below it for long

  bool operator==(const QuotaBudget&) const = default;
};

// The node's slice of a quota is the sum of its pods' shares.
struct PodBudget {
  std::string uid;
  std::size_t quota = 0;
  Quantity share;  // for its demand as last reported
  Quantity reach;  // what it may grow to without asking
  Quantity fair;   // its share if every pod wanted all that it could get

  bool operator==(const PodBudget&) const = default;
};

struct Budget {
  std::vector<QuotaBudget> quotas;
  std::vector<PodBudget> pods;  // by UID; a pod comes once for each tree that it is in
  bool is_dry_run = false;
};

struct IssuedBudget {
  std::int64_t serial = 0;  // a new one starts the lifetime afresh
  Duration lifetime{};
  Budget budget;

  bool operator==(const IssuedBudget& other) const {
    return serial == other.serial && budget.pods == other.budget.pods;
  }
};

}  // namespace nodeledger
