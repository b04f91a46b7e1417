#pragma once

#include <string>
#include <string_view>

namespace nodeledger {

// Compresses at zlib's fastest level. Throws std::runtime_error.
std::string Gzip(std::string_view text);

}  // namespace nodeledger
