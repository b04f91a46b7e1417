#pragma once

// The completion script and the man page. Their flags and commands come from the definitions. The choices of a flag's
// value are listed here again.

#include <optional>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace nodeledger {

// For bash, or for zsh through its bash emulation.
std::string CompletionScript(const CLI::App& app, const std::string& shell);

// What may stand in the place of the last of `words`, as far as the definitions tell. Empty if a value is due there for
// which they list no choices.
std::optional<std::vector<std::string>> StaticCompletions(const CLI::App& app, const std::vector<std::string>& words);

// In roff.
std::string ManPage(const CLI::App& app);

}  // namespace nodeledger
