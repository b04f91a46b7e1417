#pragma once

#include <map>
#include <string>
#include <vector>

#include "agent/settings/setting.h"

namespace nodeledger {

struct GoArguments {
  std::map<std::string, std::string> flags;  // the last value of each; a switch has "true" or "false"
  std::vector<std::string> positional;
  std::vector<std::string> ours;  // nodeledger's own flags, rewritten as --name=value
};

// Parses arguments as Go's flag package does: one dash or two, -x=v or -x v, and a switch only as -x or -x=false.
// `theirs` lists the other exporter's flags and `ours` nodeledger's. A name in both lists is taken as theirs. Throws
// std::runtime_error, naming the flag.
GoArguments ParseGoArguments(const std::vector<std::string>& arguments, const std::vector<Key>& theirs,
                             const std::vector<Key>& ours);

}  // namespace nodeledger
