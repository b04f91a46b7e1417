#pragma once

// The environment and the config file: the sources of settings that flags override.

#include <functional>

#include "agent/settings/setting.h"
#include "support/json.h"

namespace nodeledger {

// Reads NODELEDGER_NODE_NAME for node-name, and so on. Lists are separated by commas. Unknown variables with that
// prefix are ignored, because Kubernetes sets some for any Service called nodeledger.
Settings ReadEnvironment(const std::vector<Key>& keys);

// Throws std::runtime_error, naming the file, the line and, for an unknown key, the nearest known one.
Settings ReadConfigFile(const std::string& path, const std::vector<Key>& keys);

// A config file with these settings, each with its origin in a comment.
std::string EncodeConfigFile(const Settings& settings, const std::vector<Key>& keys);

// Calls `visit` with each document of a YAML file. Adds the file's name to errors from parsing and from `visit`.
void VisitYamlFile(const std::string& path, const std::function<void(JsonView)>& visit);

}  // namespace nodeledger
