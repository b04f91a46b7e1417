#pragma once

#include <map>
#include <string>
#include <string_view>

namespace nodeledger::fuzz {

// The dump takes six times as long as all the rest.
enum class Depth { kWithoutDump, kWithDump };

// Each feeds one parser, and then whatever uses its result. Bad input may be refused; anything that is thrown out of a
// target is a fault.
using Target = void (*)(std::string_view input, Depth depth);

const std::map<std::string, Target>& Targets();

}  // namespace nodeledger::fuzz
