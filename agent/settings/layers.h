#pragma once

// The sources of settings below the flags.

#include <functional>

#include "agent/settings/setting.h"
#include "support/json.h"

namespace nodeledger {

// NODELEDGER_NODE_NAME for node-name, and so on; lists are separated by commas. Other variables with that prefix are
// passed over, since Kubernetes makes some for any Service called nodeledger.
Settings ReadEnvironment(const std::vector<Key>& keys);

// Throws std::runtime_error, naming the file, the line and, for an unknown key, the nearest known one.
Settings ReadConfigFile(const std::string& path, const std::vector<Key>& keys);

// A config file with these settings, each with its origin in a comment.
std::string EncodeConfigFile(const Settings& settings, const std::vector<Key>& keys);

// Hands over each document of a YAML file, and adds the file's name to whatever is thrown.
void VisitYamlFile(const std::string& path, const std::function<void(JsonView)>& visit);

}  // namespace nodeledger
