#pragma once

#include "agent/options.h"

// What each flag and command does to an Options, which must outlive `app`.

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace nodeledger {

// The group of the flags that are no keys.
inline constexpr const char* kGeneral = "Options";

// The flags that the environment and the config file can set too.
void AddKeyFlags(CLI::App& app, Options& options);

void AddCommands(CLI::App& app, Options& options);

}  // namespace nodeledger
