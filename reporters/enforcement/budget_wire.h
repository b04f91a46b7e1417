#pragma once

// NodeBudget and BudgetRenewal: what the aggregator tells the agents.

#include "accounting/enforcement/budget.h"
#include "accounting/signals/cluster.h"
#include "support/json_output.h"

namespace nodeledger {

inline constexpr const char* kNodeBudgetsPath = "/apis/nodeledger.io/v1alpha1/nodebudgets";
inline constexpr const char* kBudgetRenewalsPath = "/apis/nodeledger.io/v1alpha1/budgetrenewals";
inline constexpr const char* kBudgetRenewalName = "cluster";

struct NodeBudget {
  struct Spec {
    IssuedBudget issued;
    std::optional<MeterTime> counted_until;  // the node's batches up to here are in the stored totals
    Duration routine_period{};               // zero unless the pace is stretched

    bool operator==(const Spec&) const = default;
  };

  std::string node;
  Revision revision;
  std::string version;
  std::optional<WallTime> written;
  Spec spec;

  bool operator==(const NodeBudget&) const = default;
};

struct BudgetRenewal {
  std::string name;
  Revision revision;
  std::string version;
  std::optional<WallTime> written;
  Renewal spec;

  bool operator==(const BudgetRenewal&) const = default;
};

JsonOutput NodeBudgetSpecJson(const NodeBudget::Spec& spec);
JsonOutput RenewalJson(const Renewal& renewal);

// A spec that is malformed in any way counts as an empty one.
NodeBudget DecodeNodeBudget(JsonView object);
BudgetRenewal DecodeBudgetRenewal(JsonView object);

}  // namespace nodeledger
