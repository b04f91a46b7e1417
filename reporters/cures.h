#pragma once

#include <string_view>

namespace nodeledger {

// What to do about a finding. Empty for a code that this release does not know.
std::string_view CureOf(std::string_view code);

}  // namespace nodeledger
