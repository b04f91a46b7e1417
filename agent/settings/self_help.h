#pragma once

// Texts that are made from the command line's own description, so that they cannot drift from it.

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
