#pragma once
// What the quota systems are computed from. Amounts are never negative.

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <typeindex>
#include <vector>

#include "accounting/quota/namespaces.h"
#include "accounting/quota/pod_charge.h"
#include "base/result.h"

namespace nodeledger {

// The decoded objects of all quota systems, kept by their C++ type.
class QuotaObjects {
 public:
  template <typename Object>
  void Add(std::shared_ptr<const Object> object) {
    by_type_[typeid(Object)].push_back(std::move(object));
  }

  // Sorted by namespace and name, so that results do not depend on the order in which the objects were read.
  template <typename Object>
  [[nodiscard]] std::vector<const Object*> Sorted() const {
    std::vector<const Object*> sorted = Unsorted<Object>();
    std::ranges::sort(sorted, {}, [](const Object* object) { return std::tie(object->ns, object->name); });
    return sorted;
  }

  template <typename Object>
  [[nodiscard]] std::vector<const Object*> Unsorted() const {
    std::vector<const Object*> objects;
    if (const auto list = by_type_.find(typeid(Object)); list != by_type_.end()) {
      for (const auto& object : list->second) objects.push_back(static_cast<const Object*>(object.get()));
    }
    return objects;
  }

 private:
  std::map<std::type_index, std::vector<std::shared_ptr<const void>>> by_type_;
};

class QuotaSystem;
struct QuotaInputs;

using QuotaSystemFactory = std::unique_ptr<QuotaSystem> (*)(const QuotaInputs& inputs);

// What a system's objects do not show, and a flag must say. By the flag's name; a default is left out.
using QuotaSettings = std::map<std::string, std::string, std::less<>>;

struct QuotaInputs {
  std::vector<QuotaSystemFactory> systems;
  QuotaObjects objects;
  Namespaces namespaces;
  std::optional<ResourceList> cluster_allocatable;  // the sum over all Nodes
  std::optional<PodCharges> pods;                   // of the whole cluster
  std::map<std::string, ResourceList> claimed;      // what the known claims ask for, by namespace and quota key
  bool has_all_claims = false;
  Status completeness;  // an error if a List call failed; the other lists are still here
  QuotaSettings settings;
  std::set<std::string> idle_by_design;  // the ids of quotas and the subjects of Namespaces: see Exemptions

  // The devices in use under a key that ends in kDeviceClassKeySuffix. `published` is from a quota's status, which the
  // API server goes by.
  [[nodiscard]] std::optional<Quantity> ClaimedIn(const std::string& ns, std::string_view key,
                                                  const std::optional<Quantity>& published) const {
    const auto own = claimed.find(ns);
    if (!has_all_claims) return published;
    return std::max(published.value_or(Quantity()), own == claimed.end() ? Quantity() : own->second.OrZero(key));
  }

  // True if the namespace exists, and is not being deleted. The empty one stands for the cluster, which always can.
  [[nodiscard]] bool CanHoldObjects(const std::string& ns) const {
    if (ns.empty()) return true;
    const auto space = namespaces.find(ns);
    return space != namespaces.end() && !space->second.is_terminating;
  }
};

}  // namespace nodeledger
