#pragma once

#include "agent/options.h"
#include "agent/settings/setting.h"

namespace nodeledger {

// Refuses options that contradict one another, and fills in the defaults that depend on others or on the host.
// `settings` is what was given. Throws std::runtime_error, naming the flag.
void Resolve(Options& options, const Settings& settings);

// In lower case, as the kubelet registers it.
std::string HostName();

}  // namespace nodeledger
