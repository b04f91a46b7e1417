#pragma once

#include <map>
#include <string>

#include "support/json_output.h"

namespace nodeledger {

// All YAML that nodeledger writes goes through this function. The result is plain ASCII, and any YAML parser reads the
// same values from it as from the JSON.
// `comments` maps top-level keys to comments. A member with a comment is written on one line, followed by the comment.
std::string ToYaml(const JsonOutput& value, const std::map<std::string, std::string>& comments = {});

}  // namespace nodeledger
