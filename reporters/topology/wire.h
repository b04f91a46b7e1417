#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/api.h"
#include "reporters/publishing/stored_state.h"
#include "reporters/topology/object.h"
#include "support/json_output.h"

namespace nodeledger {

inline constexpr const char* kTopologiesPath = "/apis/topology.node.k8s.io/v1alpha2/noderesourcetopologies";

inline std::string TopologyPath(const std::string& name) { return kube::ObjectPath(kTopologiesPath, name); }

// The object as the API server has it, whoever wrote it.
struct StoredTopology : StoredState {
  TopologyObject object;
  std::vector<std::string> stale_annotations;  // left by another exporter; schedulers may fall back to its fingerprint

  // True if no write is needed. If `wanted` has no owner_uid, any stored owner is accepted.
  [[nodiscard]] bool Shows(const TopologyObject& wanted) const;
};

StoredTopology DecodeTopology(JsonView object);

// Returns nullopt if the object does not exist. Needs the RBAC verb get or patch. Throws kube::ApiError.
std::optional<StoredTopology> FetchTopology(kube::Api& api, const std::string& name);

JsonOutput TopologyJson(const TopologyObject& object);

// A JSON merge patch from `stored` to `wanted`. It leaves others' labels and annotations alone, and is refused with a
// conflict if `stored` is no longer current.
JsonOutput TopologyPatch(const StoredTopology& stored, const TopologyObject& wanted);

}  // namespace nodeledger
