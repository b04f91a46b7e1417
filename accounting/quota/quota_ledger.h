#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "accounting/finding.h"
#include "accounting/quota/objects.h"
#include "accounting/quota/system.h"
#include "accounting/usage.h"

namespace nodeledger {

// Empty is unlimited or unknown.
struct QuotaResource {
  std::optional<Quantity> capacity;
  std::optional<Quantity> allocatable;
  std::optional<Quantity> used;
  std::optional<Quantity> available;
  std::optional<Quantity> ceiling;      // the least capacity of it and its ancestors
  std::optional<FairShare> fair_share;  // Koordinator's quotas only
  const Quota* bound_by = nullptr;      // sets `available`, or `allocatable` where that is unknown
  const Quota* ceiling_source = nullptr;
};

struct QuotaEntry {
  const Quota* source = nullptr;
  const Quota* parent = nullptr;
  std::map<std::string, QuotaResource, std::less<>> resources;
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

  [[nodiscard]] std::optional<std::size_t> IndexOf(const std::string& id) const;

  // Sets `found` to the entries of the quotas that count the pod, each followed by its ancestors.
  void QuotasOf(const PodCharge& pod, std::vector<std::size_t>& found) const;
};

// The order of the inputs changes nothing. A sum out of range is a finding, and leaves its figures unknown.
QuotaLedger ComputeQuotas(const QuotaInputs& inputs, WallTime now);

}  // namespace nodeledger
