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
  std::string bound_by;                 // a quota id; it explains `allocatable` where `available` is unknown
  std::optional<FairShare> fair_share;  // Koordinator's quotas only
};

struct QuotaEntry {
  std::string id;
  std::string kind;
  std::string ns;
  std::string name;
  std::string parent;  // an id, or empty
  std::map<std::string, QuotaResource> resources;
  Use usage;  // measured, of its subtree's pods on `measured_nodes`
  std::size_t measured_pods = 0;
  std::vector<std::string> measured_nodes;
};

struct QuotaMeasurements {
  std::vector<std::string> nodes;  // whose pods were measured
  bool has_rates = false;
  std::map<PodName, Use> pods;
};

// It points into the QuotaInputs that it was computed from.
struct QuotaLedger {
  std::vector<QuotaEntry> entries;  // by id
  Findings findings;
  std::vector<std::unique_ptr<QuotaSystem>> systems;

  // The ids of the quotas that count the pod, each followed by its ancestors.
  [[nodiscard]] std::vector<std::string> QuotasOf(const PodCharge& pod) const;
};

// The order of the inputs changes nothing. A sum out of range is a finding, and leaves its figures unknown.
QuotaLedger ComputeQuotas(const QuotaInputs& inputs, WallTime now, const QuotaMeasurements& measurements = {});

}  // namespace nodeledger
