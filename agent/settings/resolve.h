#pragma once

#include "agent/options.h"
#include "agent/settings/setting.h"

namespace nodeledger {

// Rejects options that contradict one another, and fills in the defaults that depend on other options or on the host.
// `settings` holds the values that were set explicitly. Throws std::runtime_error, naming the flag.
void Resolve(Options& options, const Settings& settings);

// The host name in lower case, which is the name that the kubelet gives its Node by default.
std::string HostName();

}  // namespace nodeledger
