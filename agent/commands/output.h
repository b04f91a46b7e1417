#pragma once

#include <functional>

#include "agent/commands/observer.h"
#include "reporters/text/table.h"
#include "support/json_output.h"

namespace nodeledger {

// Writes to standard output. Throws std::system_error if the text cannot be written in full.
void Print(const std::string& text);

// Writes one line to standard error, unless the same line was written before.
void Warn(const std::string& text);
const std::set<std::string>& WarningsSoFar();

void WarnOfFailed(const Ledger& ledger, std::initializer_list<const char*> sources);
void WarnOfUnknownPhases(const Ledger& ledger);

// Shows how far a list has come, if it takes long and standard error is a terminal. A count of zero clears the line.
void ShowProgress(std::string_view what, std::size_t count);

// Colour only on a terminal, and never under NO_COLOR.
TextStyle StyleFor(const Options& options);

inline bool IsStructured(const Options& options) { return options.output == "json" || options.output == "yaml"; }

// For -o json and -o yaml: returns a document whose only field is `name`, set to `value`.
std::string Structured(const Options& options, const char* name, JsonOutput value);
std::string Structured(const Options& options, const JsonOutput& document);

// Prints the answer once or, with --watch, again whenever it changes.
void Show(Observer& observer, const std::function<std::string()>& answer);

}  // namespace nodeledger
