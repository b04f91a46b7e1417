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

struct Applicant;
struct QuotaEntry;
struct QuotaRoom;

// Gives the figures of one of a system's quotas, by its index.
using EntryOfQuota = std::function<const QuotaEntry&(std::size_t quota)>;

// A quota's fair share, as we compute it with its system's algorithm and as the system itself published it.
struct FairShare {
  std::optional<Quantity> computed;
  std::optional<Quantity> published;
};

// A bound on a new pod that the tree of quotas does not show.
struct ExtraBound {
  std::string key;
  std::string description;  // follows "in" in a sentence
  Quantity capacity;
  std::optional<Quantity> used;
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

  // Copies each quota's opt-ins to its descendants, and sets the time. Call this before any other method.
  void Begin(WallTime now);

  // Lets a system keep its own sums over a quota's pods. May throw QuantityOverflow.
  virtual void Observe(const PodCharge& /*pod*/, std::size_t /*quota*/) {}

  // How much of `key` is charged to the pods bound directly to `quota`. Empty if unknown.
  [[nodiscard]] virtual std::optional<Quantity> OwnCharge(std::size_t quota, const Tally& tally,
                                                          std::string_view key) const = 0;

  // OwnCharge, with whatever else the system is known to count. `tally` is that of all the quota's pods.
  [[nodiscard]] virtual std::optional<Quantity> OwnUse(std::size_t quota, const Tally& tally,
                                                       std::string_view key) const {
    return OwnCharge(quota, tally, key);
  }

  // False if a pod is charged only once it has a node.
  [[nodiscard]] virtual bool ChargesWaitingPods() const { return true; }
  // False for a pod that Kubernetes would charge, but this system does not.
  [[nodiscard]] virtual bool Charges(const PodCharge& pod) const { return pod.is_scheduled || ChargesWaitingPods(); }
  // False for a key of an ancestor that is none of this quota's, or that has no figures.
  [[nodiscard]] virtual bool HasKey(std::size_t /*quota*/, std::string_view /*key*/) const { return true; }
  // True if a pod of one quota can take room from every other quota, although they have no common ancestor.
  [[nodiscard]] virtual bool PoolsAllQuotas() const { return false; }
  // How bad it is if a quota declares more than an ancestor allows. Empty if the common rule does not apply.
  [[nodiscard]] virtual std::optional<Severity> SeverityOfExcess() const { return Severity::kError; }
  // Why the quota takes no new pod at all. Empty if it does.
  [[nodiscard]] virtual std::string WhyClosed(std::size_t /*quota*/) const { return ""; }
  // A pod is refused if its request and `used` together pass `capacity`, even if it requests none of that key.
  [[nodiscard]] virtual std::vector<ExtraBound> ExtraBounds(std::size_t /*quota*/, const ResourceList& /*requests*/,
                                                            const std::vector<Tally>& /*tallies*/) const {
    return {};
  }

  // Adds what the system's own rules say to a new pod. For queues, these are the only rules.
  virtual void Admit(const Applicant& /*applicant*/, const EntryOfQuota& /*entry_of*/, QuotaRoom& /*room*/) const {}
  // True if Admit must be called even if the system has no quotas.
  [[nodiscard]] virtual bool AdmitsWithoutQuotas() const { return false; }

  // False for a key that the system accepts, but never enforces.
  [[nodiscard]] virtual bool Enforces(std::string_view /*key*/) const { return true; }
  // True if a quota that bounds CPU or memory refuses a pod unless each of its containers sets that amount.
  [[nodiscard]] virtual bool RequiresContainersToSetKeys() const { return false; }
  // The broader key that `key` also counts against. Empty if there is none.
  [[nodiscard]] virtual std::string_view UmbrellaOf(std::string_view /*key*/) const { return {}; }
  // The resource of which `key` bounds only one share, so that the ceilings of such keys add up. Otherwise empty.
  [[nodiscard]] virtual std::string_view ResourceSharedBy(std::string_view /*key*/) const { return {}; }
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
  // Adds a namespace's part of a quota that has no namespace, so that the tenant can see it. Returns its index.
  std::size_t AddPart(std::size_t whole, const std::string& ns);
  Quota& Edit(std::size_t quota) { return quotas_[quota]; }
  // Makes every quota on a cycle a root, so that its descendants are still computed. Reports and returns those quotas.
  std::vector<std::size_t> BreakCycles(Findings& findings);
  [[nodiscard]] WallTime now() const { return now_; }

 private:
  std::vector<Quota> quotas_;
  WallTime now_;
};

template <typename System>
std::unique_ptr<QuotaSystem> MakeQuotaSystem(const QuotaInputs& inputs) {
  return std::make_unique<System>(inputs);
}

// Gathers what is wrong with several keys of one quota into a single finding.
class KeyFinding {
 public:
  KeyFinding(Severity severity, const char* code, std::string subject)
      : finding_{severity, code, std::move(subject), ""} {}

  void Add(std::string_view key, const std::string& problem);
  void AddIfDrifted(std::string_view key, Quantity published, const std::optional<Quantity>& from_pods,
                    const char* field = "status.used");
  void AddIfShort(std::string_view key, const char* what, const std::optional<Quantity>& sum, Quantity own);

  // Appends nothing if no key was added.
  void AppendTo(Findings& findings) const;

 private:
  Finding finding_;
};

}  // namespace nodeledger
