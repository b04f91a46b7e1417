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

// A quota's fair share by its system's algorithm, and the one that the system published.
struct FairShare {
  std::optional<Quantity> computed;
  std::optional<Quantity> published;
};

// Puts one quota system's objects into the common model. It points into the QuotaInputs that it was made from.
// The order of calls is: Observe for every bound pod, then Review and FairShares.
class QuotaSystem {
 public:
  QuotaSystem() = default;
  QuotaSystem(const QuotaSystem&) = delete;
  QuotaSystem& operator=(const QuotaSystem&) = delete;
  virtual ~QuotaSystem() = default;

  // In an order that does not depend on that of the objects, and free of cycles.
  [[nodiscard]] const std::vector<Quota>& quotas() const { return quotas_; }

  // Appends the quotas that the pod is bound to directly.
  virtual void Bind(const PodCharge& pod, std::vector<std::size_t>& bound) const = 0;

  // The same, but by nothing that a pod's author can choose freely. Enforcement goes by this.
  virtual void BindStrictly(const PodCharge& pod, std::vector<std::size_t>& bound) const { Bind(pod, bound); }

  // Call it first.
  void PassOptInsDown();

  // For systems that keep sums of their own. May throw QuantityOverflow.
  virtual void Observe(const PodCharge& /*pod*/, std::size_t /*quota*/) {}

  // What `key` comes to for the pods bound directly to `quota`. Empty if unknown.
  [[nodiscard]] virtual std::optional<Quantity> OwnUse(std::size_t quota, const Tally& tally,
                                                       std::string_view key) const = 0;

  // False for a key that the system accepts, but never enforces.
  [[nodiscard]] virtual bool Enforces(std::string_view /*key*/) const { return true; }
  // True if a quota that bounds CPU or memory refuses a pod unless each of its containers sets that amount.
  [[nodiscard]] virtual bool RequiresContainersToSetKeys() const { return false; }
  // The broader key that `key` also counts against. Empty if there is none.
  [[nodiscard]] virtual std::string_view UmbrellaOf(std::string_view /*key*/) const { return {}; }
  // The bounds under which the API server admits into the quota's namespace just what is `available` to the quota.
  // Empty in a system that cannot have them.
  [[nodiscard]] virtual ResourceList InheritedBounds(std::size_t /*quota*/, const QuotaEntry& /*entry*/,
                                                     const Tally& /*tally*/) const {
    return {};
  }

  // What is wrong by this system's own rules. It is called even if the system has no quotas.
  [[nodiscard]] virtual Findings Review(const std::vector<Tally>& tallies) const = 0;

  // By quota, then by key. Empty in a system without them.
  [[nodiscard]] virtual std::vector<std::map<std::string, FairShare>> FairShares() const { return {}; }

 protected:
  // `ns` is empty for a quota without a namespace. Returns the new quota, whose reference lasts until the next call.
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
