#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "accounting/snapshot.h"
#include "collectors/objects/pod_decoder.h"
#include "support/json.h"

namespace nodeledger {

// What one-shot commands know of the cluster.
struct ClusterObjects {
  Result<Node> node;
  Result<PodList> pods;  // this node's
  Result<QuotaInputs> quotas;
  Findings findings;
};

inline Failure NoSuchNode(const std::string& name) {
  return {"there is no Node named \"" + name + "\"; if this node has another name, pass --node-name"};
}

struct ObjectType {
  std::string group;  // empty for the core group
  std::string kind;

  bool operator==(const ObjectType&) const = default;
};

// Gathers objects of any kind, from files or from the API, and keeps only what accounting needs of each.
// An invalid object becomes a finding and costs nothing else. One given twice counts once, as it was given last.
class ObjectSet {
 public:
  explicit ObjectSet(std::string node_name) : node_name_(std::move(node_name)) {}

  // True for the kinds that change how pods read. They must be added before any pod.
  static bool ShapesPods(const ObjectType& type);

  // `origin` names the file, or is empty. Kinds that do not bear on accounting are passed over.
  void Add(const ObjectType& type, JsonView object, const std::string& origin);

  void AddInvalid(const std::string& subject, const std::string& origin, const std::string& problem);

  [[nodiscard]] bool HasQuotas() const;
  [[nodiscard]] bool HasKoordinatorQuotas() const { return !koordinator_quotas_.empty(); }

  ClusterObjects Take() &&;

 private:
  template <typename Object>
  using Named = std::map<PodName, Object>;

  void Decode(const ObjectType& type, JsonView object, const std::string& origin);
  void AddPod(JsonView object, const std::string& origin);
  template <typename Object>
  void Keep(Named<Object>& kept, Object object, const char* kind, const std::string& origin);

  std::string node_name_;
  AdmissionDefaults defaults_;
  std::map<std::string, Node> nodes_;
  Named<std::shared_ptr<const Pod>> own_pods_;
  Named<std::shared_ptr<const PodCharge>> charges_;
  Named<ResourceQuota> resource_quotas_;
  Named<ElasticQuota> koordinator_quotas_;
  Named<ElasticQuota> plugin_quotas_;
  Named<Tenant> tenants_;
  QuotaInputs rest_;
  Findings findings_;
};

}  // namespace nodeledger
