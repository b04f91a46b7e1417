#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "accounting/quota/opt_in.h"
#include "accounting/values/resource_list.h"
#include "support/json.h"

namespace nodeledger {

// The quotas that Koordinator makes itself.
inline constexpr std::string_view kKoordinatorRoot = "koordinator-root-quota";
inline constexpr std::string_view kKoordinatorDefault = "koordinator-default-quota";
inline constexpr std::string_view kKoordinatorSystem = "koordinator-system-quota";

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
  std::string parent;  // the parent's name; empty if the parent is the root
  bool is_parent = false;
  bool lends = true;
  bool skips_min_check = false;
  ResourceList weight;                  // empty means `max`
  std::vector<std::string> namespaces;  // the namespaces whose pods the quota claims
  std::string tree;
  std::optional<ResourceList> tree_total;  // set only on the root of a separate quota tree
  bool tree_ignores_default = false;
  ResourceList published_runtime;

  bool operator==(const KoordinatorQuota&) const = default;
};

// Both throw FieldError.
ElasticQuota DecodeElasticQuota(JsonView object);
// An annotation that does not parse counts as missing, as in Koordinator. The reason is appended to `problems`.
KoordinatorQuota DecodeKoordinatorQuota(JsonView object, std::vector<std::string>& problems);

}  // namespace nodeledger
