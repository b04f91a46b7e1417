#pragma once

#include <map>
#include <string>
#include <string_view>

namespace nodeledger::fuzz {

// Each feeds one parser, and then whatever uses its result. Bad input may be refused; anything that is thrown out of a
// target is a fault.
using Target = void (*)(std::string_view input);

const std::map<std::string, Target>& Targets();

}  // namespace nodeledger::fuzz
