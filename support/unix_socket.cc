#include "support/unix_socket.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "support/files.h"

namespace nodeledger {

UniqueFd ConnectTo(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  // sun_path has room for 107 bytes. A longer path is reached through /proc/self/fd and a descriptor of its folder.
  const bool is_long = path.size() >= sizeof address.sun_path;
  const UniqueFd folder = is_long ? OpenFolder(AT_FDCWD, FolderOf(path)) : UniqueFd();
  const std::string reachable =
      is_long ? fmt::format("/proc/self/fd/{}/{}", folder.get(), path.substr(path.rfind('/') + 1)) : path;
  reachable.copy(address.sun_path, sizeof address.sun_path - 1);
  UniqueFd connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  // NOLINTNEXTLINE(*-reinterpret-cast): the sockets API
  if (connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return {};
  return connection;
}

std::optional<pid_t> ListenerOf(const std::string& path) {
  const UniqueFd connection = ConnectTo(path);
  if (!connection) return std::nullopt;
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer.pid : 0;
}

}  // namespace nodeledger
