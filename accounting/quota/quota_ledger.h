#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "accounting/finding.h"
#include "accounting/quota/inputs.h"
#include "accounting/quota/system.h"
#include "accounting/usage/usage.h"

namespace nodeledger {

// Empty is unlimited or unknown.
struct QuotaResource {
  std::optional<Quantity> capacity;
  std::optional<Quantity> allocatable;
  std::optional<Quantity> used;
  std::optional<Quantity> available;
  std::optional<Quantity> ceiling;      // the least capacity of it and its ancestors
  std::optional<FairShare> fair_share;  // only in a system that has fair shares
  const Quota* bound_by = nullptr;      // sets `available`, or `allocatable` where that is unknown
  const Quota* ceiling_source = nullptr;
};

struct QuotaEntry {
  const Quota* source = nullptr;
  const Quota* parent = nullptr;
  std::map<std::string, QuotaResource, std::less<>> resources;
};

// What one pod counts for in one quota, for each key that is enforced and that pods determine.
struct QuotaCharges {
  const QuotaSystem* system;
  const QuotaEntry* quota;
  bool is_direct;  // not through a descendant
  std::map<std::string, Quantity> by_key;
};

// A quota whose object could not be read, or not all of it.
struct MalformedQuota {
  Quota identity;
  std::string qualified_id;  // with the API group, in case a quota of another group has the plain id
  std::string problem;

  bool operator==(const MalformedQuota& other) const {
    return identity.owner.uid == other.identity.owner.uid && problem == other.problem;
  }
};

// It points into the QuotaInputs that it was computed from.
struct QuotaLedger {
  struct System {
    std::unique_ptr<QuotaSystem> model;
    std::vector<std::size_t> entries;  // where each of its quotas is
    std::vector<Tally> tallies;
  };

  std::vector<QuotaEntry> entries;  // by id
  Findings findings;
  std::vector<System> systems;
  std::vector<std::unique_ptr<const Quota>> unreadable;  // in no system, but among the entries

  [[nodiscard]] std::optional<std::size_t> IndexOf(const std::string& id) const;

  // Sets `found` to the entries of the quotas that count the pod, each followed by its ancestors.
  void QuotasOf(const PodCharge& pod, std::vector<std::size_t>& found) const;

  // The same quotas.
  [[nodiscard]] std::vector<QuotaCharges> ChargesOf(const PodCharge& pod) const;

  // For each entry, the CPU and memory that its subtree's pods request.
  [[nodiscard]] std::vector<Use> Requested() const;
};

// The order of the inputs changes nothing. A sum out of range is a finding, and leaves its figures unknown.
// Each of the `malformed` quotas gets an invalid-object finding, and an entry even if no system knows it.
QuotaLedger ComputeQuotas(const QuotaInputs& inputs, WallTime now, const std::vector<MalformedQuota>& malformed = {});

}  // namespace nodeledger
