#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nodeledger {

// One gzip stream. Throws std::runtime_error if zlib fails.
std::string Gzip(std::string_view text);

// Empty unless `bytes` are one whole gzip stream, whose text is at most `longest` bytes.
std::optional<std::string> Gunzip(std::string_view bytes, std::size_t longest);

}  // namespace nodeledger
