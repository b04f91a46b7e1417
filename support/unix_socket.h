#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "support/unique_fd.h"

namespace nodeledger {

// Opens a non-blocking stream connection to a Unix socket, whose path may be of any length. On failure, returns an
// invalid UniqueFd and sets errno.
UniqueFd ConnectTo(const std::string& path);

// The PID of the process that listens on a Unix socket. 0 if that process is outside our PID namespace, and empty if
// the connection fails, as when nothing listens.
std::optional<pid_t> ListenerOf(const std::string& path);

}  // namespace nodeledger
