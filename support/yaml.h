#pragma once

#include <functional>
#include <string>

#include "support/json.h"

namespace nodeledger {

// Aliases may add this many values to one document, so that a few lines cannot expand to gigabytes.
inline constexpr std::size_t kMaxAliasExpansion = 1'000'000;

// Calls `on_document` for each non-empty document. Scalars stay strings, and anchors and merge keys are resolved.
// Throws SyntaxError, naming the line.
void ParseYamlDocuments(const std::string& text, const std::function<void(JsonDocument)>& on_document);

// The first non-empty document. If there is none, the result's root is absent.
JsonDocument ParseYaml(const std::string& text);

}  // namespace nodeledger
