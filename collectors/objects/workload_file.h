#pragma once

#include "collectors/objects/pod_decoder.h"

namespace nodeledger {

struct Workload {
  std::string subject;  // Kind/namespace/name
  Pod pod;              // one more of it, as admission would leave it
};

// The Pods, and the templates of the Deployments, Jobs and their like, in a file, a folder or "-". RuntimeClasses and
// LimitRanges there add to `defaults`. An object without a namespace is in `ns`.
// Throws std::runtime_error, naming file, line and field, if one is invalid or there is none.
std::vector<Workload> ReadWorkloads(const std::string& path, const std::string& ns, AdmissionDefaults defaults);

}  // namespace nodeledger
