#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "accounting/finding.h"
#include "accounting/quota/keys.h"
#include "accounting/quota/objects.h"
#include "accounting/quota/tree.h"

namespace nodeledger {

// A quota's fair share by Koordinator's algorithm, and the one that Koordinator published.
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

  // What is wrong by this system's own rules.
  [[nodiscard]] virtual Findings Review(const std::vector<Tally>& tallies) const = 0;

  // By quota, then by key. Empty in a system without them.
  [[nodiscard]] virtual std::vector<std::map<std::string, FairShare>> FairShares() const { return {}; }

 protected:
  // Returns the new quota, whose reference lasts until the next call.
  Quota& AddQuota(const std::string& kind, const std::string& ns, const std::string& name);
  void SetParent(std::size_t quota, std::optional<std::size_t> parent) { quotas_[quota].parent = parent; }

 private:
  std::vector<Quota> quotas_;
};

std::unique_ptr<QuotaSystem> ReadResourceQuotas(const QuotaInputs& inputs);
std::unique_ptr<QuotaSystem> ReadKoordinatorQuotas(const QuotaInputs& inputs);
std::unique_ptr<QuotaSystem> ReadPluginQuotas(const QuotaInputs& inputs);
std::unique_ptr<QuotaSystem> ReadTenants(const QuotaInputs& inputs);

// True for the ResourceQuotas that Cozystack renders and for our own, which are part of their tenant's entry.
bool IsPartOfTenant(const ResourceQuota& quota);

// Pointers to `objects`, by namespace and name.
template <typename Object>
std::vector<const Object*> ByName(const std::vector<Object>& objects) {
  std::vector<const Object*> sorted;
  sorted.reserve(objects.size());
  for (const Object& object : objects) sorted.push_back(&object);
  std::ranges::sort(sorted, {}, [](const Object* object) { return std::tie(object->ns, object->name); });
  return sorted;
}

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

// Compares a ResourceQuota's `status.used` with the pods, by the quota controller's formula.
void CheckDrift(const ResourceQuota& quota, const std::string& subject, const Tally& tally, Findings& findings);

}  // namespace nodeledger
