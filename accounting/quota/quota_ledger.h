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

// The figures for one key of a quota. An empty figure is unlimited or unknown.
struct QuotaResource {
  std::optional<Quantity> capacity;
  std::optional<Quantity> allocatable;
  std::optional<Quantity> used;
  std::optional<Quantity> available;
  std::optional<Quantity> ceiling;  // the smallest capacity of this quota and its ancestors
  const Quota* bound_by = nullptr;  // the quota that limits `available` (`allocatable` if unknown)
  const Quota* ceiling_source = nullptr;
};

struct QuotaEntry {
  const Quota* source = nullptr;
  const Quota* parent = nullptr;
  const QuotaSystem* system = nullptr;  // null only if there are no `resources`
  std::map<std::string, QuotaResource, std::less<>> resources;
  std::map<std::string, FairShare> fair_shares;  // by key; only in a system that has fair shares
};

// One quota system, with the totals of its quotas.
struct LedgerSystem {
  std::unique_ptr<QuotaSystem> model;
  std::vector<std::size_t> entries;  // the index in QuotaLedger::entries of each of the model's quotas
  std::vector<Tally> tallies;
};

// What one pod is charged in one quota. Lists only the keys that are enforced and whose use comes from pods.
struct QuotaCharges {
  const LedgerSystem* system;
  std::size_t index;  // among the system's quotas
  const QuotaEntry* quota;
  bool is_direct;  // false if the pod is charged through a descendant of the quota
  std::map<std::string, Quantity> by_key;
};

// A quota whose API object is partly or wholly unreadable.
struct MalformedQuota {
  Quota identity;
  std::string qualified_id;  // includes the API group; used if a quota of another group has the same id
  std::string problem;

  bool operator==(const MalformedQuota& other) const {
    return identity.owner.uid == other.identity.owner.uid && problem == other.problem;
  }
};

// The computed figures of all quotas. It points into its QuotaInputs, which must outlive it.
struct QuotaLedger {
  std::vector<QuotaEntry> entries;  // sorted by id
  Findings findings;
  std::vector<LedgerSystem> systems;
  std::vector<std::unique_ptr<const Quota>> unreadable;  // malformed quotas that have an entry but no system

  [[nodiscard]] std::optional<std::size_t> IndexOf(const std::string& id) const;

  // Sets `found` to the entry indexes of the quotas that count the pod, each followed by its ancestors.
  void QuotasOf(const PodCharge& pod, std::vector<std::size_t>& found) const;

  // What the pod is charged in each quota that QuotasOf finds.
  [[nodiscard]] std::vector<QuotaCharges> ChargesOf(const PodCharge& pod, const ResourceList& claimed = {}) const;

  // For each entry, the CPU and memory that its subtree's pods request.
  [[nodiscard]] std::vector<Use> Requested() const;
};

// The result does not depend on the order of the inputs. A sum that overflows becomes a finding, and the figures that
// depend on it are unknown.
// Each of the `malformed` quotas gets an invalid-object finding, and an entry even if no system knows that quota.
QuotaLedger ComputeQuotas(const QuotaInputs& inputs, WallTime now, const std::vector<MalformedQuota>& malformed = {});

}  // namespace nodeledger
