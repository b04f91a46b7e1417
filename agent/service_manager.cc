#include "agent/service_manager.h"

#include <sys/socket.h>
#include <sys/un.h>

#include "support/environment.h"
#include "support/text.h"

namespace nodeledger {

ServiceManager::ServiceManager() : address_(Variable("NOTIFY_SOCKET")) {
  if (address_.empty() || address_.size() > sizeof(sockaddr_un::sun_path)) return;
  if (address_.front() == '@') address_.front() = '\0';
  socket_ = UniqueFd(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const bool is_ours = ParseNumber<pid_t>(Variable("WATCHDOG_PID")).value_or(getpid()) == getpid();
  const std::chrono::microseconds limit(ParseNumber<std::int64_t>(Variable("WATCHDOG_USEC")).value_or(0));
  if (is_ours && limit.count() > 0)
    feeding_interval_ = std::min<std::chrono::microseconds>(limit / 3, std::chrono::hours(1));
}

void ServiceManager::Tell(std::string_view state) const {
  if (!socket_) return;
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t size = offsetof(sockaddr_un, sun_path) + address_.copy(address.sun_path, sizeof address.sun_path);
  // NOLINTNEXTLINE(*-reinterpret-cast): the sockets API
  sendto(socket_.get(), state.data(), state.size(), MSG_NOSIGNAL, reinterpret_cast<const sockaddr*>(&address), size);
}

}  // namespace nodeledger
