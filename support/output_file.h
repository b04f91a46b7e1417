#pragma once

// Writes the file that a user has named, which only that user may read. "-" is standard output.

#include <functional>
#include <string>
#include <string_view>

#include "support/unique_fd.h"

namespace nodeledger {

bool IsStandardOutput(const std::string& path);

// A regular file is replaced only once `write` has returned. The descriptor is invalid if it could not be opened, and
// `name` is for messages. Both throw std::system_error.
void WriteOutput(const std::string& path, const std::function<void(UniqueFd fd, const std::string& name)>& write);
void WriteOutputText(const std::string& path, std::string_view text);

}  // namespace nodeledger
