#pragma once

#include <map>
#include <string>

#include "support/json_output.h"

namespace nodeledger {

// The one YAML writer. The result is plain ASCII, and any YAML reader gets the same values from it as from the JSON.
// `comments` is by top-level key. Such a member is written on one line, with the comment after it.
std::string ToYaml(const JsonOutput& value, const std::map<std::string, std::string>& comments = {});

}  // namespace nodeledger
