#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accounting/quota/opt_in.h"
#include "accounting/values/resource_list.h"
#include "support/json.h"

namespace nodeledger {

// The fields that the ElasticQuotas of both API groups have.
struct ElasticQuota {
  std::string ns;
  std::string name;
  ResourceList min;
  ResourceList max;
  std::optional<ResourceList> published_used;
  std::string uid;
  OptIn opt_in;

  bool operator==(const ElasticQuota&) const = default;
};

struct KoordinatorQuota : ElasticQuota {
  std::string parent;  // by name; empty for the root
  bool lends = true;
  bool skips_min_check = false;
  ResourceList weight;                  // empty means `max`
  std::vector<std::string> namespaces;  // whose pods it takes
  std::string tree;
  std::optional<ResourceList> tree_total;  // on the root of a tree of its own
  bool tree_ignores_default = false;
  ResourceList published_runtime;

  bool operator==(const KoordinatorQuota&) const = default;
};

// Both throw FieldError.
ElasticQuota DecodeElasticQuota(JsonView object);
// An annotation that does not parse counts as missing, as it does for Koordinator. `problems` is told why.
KoordinatorQuota DecodeKoordinatorQuota(JsonView object, std::vector<std::string>& problems);

}  // namespace nodeledger
