#pragma once

#include <string>
#include <vector>

#include "collectors/objects/object_set.h"

namespace nodeledger {

// Reads objects from YAML or JSON: documents, or lists of them. A path is a file, a folder (its *.yaml, *.yml and
// *.json at any depth) or "-" for standard input. Throws std::runtime_error, naming the file, if one cannot be read or
// is neither format.
ClusterObjects ReadObjectFiles(const std::vector<std::string>& paths, const std::string& node_name);

}  // namespace nodeledger
