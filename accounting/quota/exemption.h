#pragma once

#include "accounting/quota/quota_ledger.h"

namespace nodeledger {

// On a Namespace or a quota. With the value "true", what its pods leave unused is not called waste.
inline constexpr const char* kIdleByDesignKey = "nodeledger.io/idle-by-design";

class Exemptions {
 public:
  // `inputs` must outlive this object.
  Exemptions(const QuotaLedger& ledger, const QuotaInputs& inputs);

  // True if the quota, an ancestor or its namespace is exempt. `entry` is its index in the ledger.
  [[nodiscard]] bool CoverQuota(std::size_t entry) const { return quotas_[entry]; }
  // `quotas` is what QuotaLedger::QuotasOf finds for the pod.
  [[nodiscard]] bool CoverPod(const std::string& ns, const std::vector<std::size_t>& quotas) const;

 private:
  [[nodiscard]] bool CoverNamespace(const std::string& ns) const;

  const std::set<std::string>& subjects_;
  std::vector<bool> annotated_;  // the quota or an ancestor
  std::vector<bool> quotas_;
};

}  // namespace nodeledger
