#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "accounting/finding.h"
#include "accounting/quota/inputs.h"
#include "accounting/quota/tally.h"
#include "accounting/quota/tree.h"

namespace nodeledger {

struct QuotaEntry;

// A quota's fair share, as we compute it with its system's algorithm and as the system itself published it.
struct FairShare {
  std::optional<Quantity> computed;
  std::optional<Quantity> published;
};

// Translates one quota system's objects into the common model. It points into its QuotaInputs, which must outlive it.
// Call Observe for every pod that is bound to a quota, and only then Review and FairShares.
class QuotaSystem {
 public:
  QuotaSystem() = default;
  QuotaSystem(const QuotaSystem&) = delete;
  QuotaSystem& operator=(const QuotaSystem&) = delete;
  virtual ~QuotaSystem() = default;

  // The order does not depend on the order in which the objects were read. The parent links form no cycle.
  [[nodiscard]] const std::vector<Quota>& quotas() const { return quotas_; }

  // Appends the indexes of the quotas that the pod belongs to directly, without their ancestors.
  virtual void Bind(const PodCharge& pod, std::vector<std::size_t>& bound) const = 0;

  // Like Bind, but ignores anything that a pod's author can choose freely. Enforcement uses this binding.
  virtual void BindStrictly(const PodCharge& pod, std::vector<std::size_t>& bound) const { Bind(pod, bound); }

  // Copies each quota's opt-ins to its descendants. Call this before any other method.
  void PassOptInsDown();

  // Lets a system keep its own sums over a quota's pods. May throw QuantityOverflow.
  virtual void Observe(const PodCharge& /*pod*/, std::size_t /*quota*/) {}

  // How much of `key` is charged to the pods bound directly to `quota`. Empty if unknown.
  [[nodiscard]] virtual std::optional<Quantity> OwnCharge(std::size_t quota, const Tally& tally,
                                                          std::string_view key) const = 0;

  // False for a key that the system accepts, but never enforces.
  [[nodiscard]] virtual bool Enforces(std::string_view /*key*/) const { return true; }
  // True if a quota that bounds CPU or memory refuses a pod unless each of its containers sets that amount.
  [[nodiscard]] virtual bool RequiresContainersToSetKeys() const { return false; }
  // The broader key that `key` also counts against. Empty if there is none.
  [[nodiscard]] virtual std::string_view UmbrellaOf(std::string_view /*key*/) const { return {}; }
  // The hard limits that make the API server admit exactly the quota's `available` amounts into its namespace. Empty if
  // the system does not support inherited bounds.
  [[nodiscard]] virtual ResourceList InheritedBounds(std::size_t /*quota*/, const QuotaEntry& /*entry*/,
                                                     const Tally& /*tally*/) const {
    return {};
  }

  // Returns the findings under this system's own rules. Called even if the system has no quotas.
  [[nodiscard]] virtual Findings Review(const std::vector<Tally>& tallies) const = 0;

  // Indexed by quota, then by key. Empty if the system has no fair shares.
  [[nodiscard]] virtual std::vector<std::map<std::string, FairShare>> FairShares() const { return {}; }

 protected:
  // `ns` is empty for a quota without a namespace. The returned reference is valid until the next AddQuota.
  Quota& AddQuota(const std::string& kind, const std::string& ns, const std::string& name);
  void SetParent(std::size_t quota, std::optional<std::size_t> parent) { quotas_[quota].parent = parent; }

 private:
  std::vector<Quota> quotas_;
};

// Gathers what is wrong with several keys of one quota into a single finding.
class KeyFinding {
 public:
  KeyFinding(Severity severity, const char* code, std::string subject)
      : finding_{severity, code, std::move(subject), ""} {}

  void Add(std::string_view key, const std::string& problem);
  void AddIfDrifted(std::string_view key, Quantity published, const std::optional<Quantity>& from_pods);
  void AddIfShort(std::string_view key, const char* what, const std::optional<Quantity>& sum, Quantity own);

  // Appends nothing if no key was added.
  void AppendTo(Findings& findings) const;

 private:
  Finding finding_;
};

}  // namespace nodeledger
