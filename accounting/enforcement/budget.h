#pragma once

// What the aggregator tells the nodes about CPU enforcement.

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
  std::optional<std::size_t> parent;  // the index of an earlier quota in the same Budget
  std::optional<Quantity> ceiling;    // for the whole cluster, less the use of pods that cannot be capped
  Quantity spare;                     // this node's part of the unused ceiling
  Quantity weight;
  bool is_limiting = false;  // demand exceeded the ceiling, and has not yet stayed well below it

  bool operator==(const QuotaBudget&) const = default;
};

// The node's slice of a quota is the sum of its pods' shares.
struct PodBudget {
  std::string uid;
  std::size_t quota = 0;
  Quantity share;  // the pod's part of the ceiling, for its last reported demand
  Quantity reach;  // what the pod may grow to without a new budget
  Quantity fair;   // the pod's share if all pods were fully busy

  bool operator==(const PodBudget&) const = default;
};

struct Budget {
  std::vector<QuotaBudget> quotas;
  std::vector<PodBudget> pods;  // sorted by UID; a pod appears once for each quota tree that it is in
  bool is_dry_run = false;

  bool operator==(const Budget&) const = default;
};

// Orders the aggregators' writes. Each leader has a higher term than all before it.
struct Serial {
  std::int64_t term = 0;  // 0 if nothing was written
  std::int64_t number = 0;

  auto operator<=>(const Serial&) const = default;
};

struct IssuedBudget {
  Serial serial;
  Duration lifetime{};  // from when the agent sees a new serial
  Budget budget;

  bool operator==(const IssuedBudget&) const = default;
};

// Starts the lifetime of all nodes' budgets again.
struct Renewal {
  Serial serial;
  Duration lifetime{};
  std::vector<std::string> except;  // the sorted names of the nodes whose stored budget is out of date

  bool operator==(const Renewal&) const = default;
};

}  // namespace nodeledger
