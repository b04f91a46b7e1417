#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "accounting/snapshot.h"
#include "collectors/objects/kinds.h"
#include "collectors/objects/pod_decoder.h"
#include "support/json.h"

namespace nodeledger {

// What one-shot commands know of the cluster.
struct ClusterObjects {
  Result<Node> node;
  Result<PodList> pods;  // this node's
  Result<QuotaInputs> quotas;
  Findings findings;
  AdmissionDefaults defaults;
};

inline Failure NoSuchNode(const std::string& name) {
  return {"there is no Node named \"" + name + "\"; if this node has another name, pass --node-name"};
}

struct ObjectType {
  std::string group;  // empty for the core group
  std::string kind;

  [[nodiscard]] bool Is(std::string_view of_group, std::string_view of_kind) const {
    return kind == of_kind && group == of_group;
  }
  [[nodiscard]] bool Is(const Kind& known) const { return Is(known.group, known.name); }
};

// Is shown each object of a kind that bears on accounting. It may throw FieldError.
using ObjectTap = std::function<void(const ObjectType&, JsonView)>;

// Gathers objects of any kind, from files or from the API, and keeps only what accounting needs of each.
// An invalid object becomes a finding and costs nothing else. One given twice counts once, as it was given last.
class ObjectSet {
 public:
  ObjectSet(std::string node_name, ObjectTap tap) : node_name_(std::move(node_name)), tap_(std::move(tap)) {}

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

  // False for a kind that does not count.
  bool Decode(const ObjectType& type, JsonView object, const std::string& origin);
  void AddPod(JsonView object, const std::string& origin);
  template <typename Object>
  void Keep(Named<Object>& kept, Object object, const char* kind, const std::string& origin);

  std::string node_name_;
  ObjectTap tap_;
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

// Takes in a RuntimeClass or a LimitRange, and passes over any other kind. Throws FieldError.
void AddAdmissionDefaults(const ObjectType& type, JsonView object, AdmissionDefaults& defaults);

}  // namespace nodeledger
