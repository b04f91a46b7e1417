#pragma once

#include <functional>

#include "agent/options.h"
#include "reporters/text/table.h"
#include "support/json_output.h"

namespace nodeledger {

// Throws std::system_error if standard output does not take it all.
void Print(const std::string& text);

// One line on standard error.
void Warn(const std::string& text);

// Colour only on a terminal, and never under NO_COLOR.
TextStyle StyleFor(const Options& options);

inline bool IsStructured(const Options& options) { return options.output == "json" || options.output == "yaml"; }

// For -o json and -o yaml: a document with this one member.
std::string Structured(const Options& options, const char* name, JsonOutput value);

// Prints the answer once or, with --watch, again whenever it changes.
void Show(const Options& options, const std::function<std::string()>& answer);

}  // namespace nodeledger
