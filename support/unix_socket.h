#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "support/unique_fd.h"

namespace nodeledger {

// A stream that does not block, to a socket whose path may be of any length. None, with errno set, on a failure.
UniqueFd ConnectTo(const std::string& path);

// The process that listens on a socket: 0 if it is outside our PID namespace, and empty if none does.
std::optional<pid_t> ListenerOf(const std::string& path);

}  // namespace nodeledger
