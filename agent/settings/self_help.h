#pragma once

// The completion script and the man page. Both are generated from the flag definitions, so they cannot drift.

#include <string>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace nodeledger {

// For bash, or for zsh through its bash emulation.
std::string CompletionScript(const CLI::App& app, const std::string& shell);

// In roff.
std::string ManPage(const CLI::App& app);

}  // namespace nodeledger
