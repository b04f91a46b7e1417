#include "agent/serving/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <array>
#include <stdexcept>

#include "support/files.h"
#include "support/handle.h"
#include "support/text.h"

namespace nodeledger {
namespace {

// Without this limit, the kernel buffers megabytes for each client that does not read, and charges them to our cgroup.
constexpr int kMostUnsentBytes = 32768;

UniqueFd Listen(std::string_view host, const std::string& port) {
  if (RemovePrefix(host, "[")) RemoveSuffix(host, "]");
  const addrinfo hints{.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(std::string(host).c_str(), port.c_str(), &hints, &found); error != 0) {
    throw std::runtime_error(gai_strerror(error));
  }
  const Handle<addrinfo, freeaddrinfo> place(found);
  UniqueFd listener(socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int yes = 1;
  setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  if (!listener || bind(listener.get(), place->ai_addr, place->ai_addrlen) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    ThrowErrno("cannot listen");
  }
  return listener;
}

// "::" serves both IPv6 and IPv4. "0.0.0.0" is the fallback for a kernel without IPv6.
UniqueFd ListenEverywhere(const std::string& port) {
  try {
    return Listen("::", port);
  } catch (const std::runtime_error&) {
    return Listen("0.0.0.0", port);
  }
}

std::string PortOf(const UniqueFd& listener) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);  // NOLINT(*-reinterpret-cast): the sockets API
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXSERV> port{};
  if (getsockname(listener.get(), address, &size) == 0)
    getnameinfo(address, size, nullptr, 0, port.data(), port.size(), NI_NUMERICSERV);
  return port.data();
}

}  // namespace

Listener::Listener(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  const std::string host = address.substr(0, colon);
  const std::string port = colon == std::string::npos ? "" : address.substr(colon + 1);
  if (!ParseNumber<std::uint16_t>(port)) throw std::runtime_error("expected HOST:PORT");
  socket_ = host.empty() ? ListenEverywhere(port) : Listen(host, port);
  address_ = host + ':' + PortOf(socket_);
}

std::optional<Listener::Client> Listener::Accept() const {
  sockaddr_storage storage{};
  auto* peer = reinterpret_cast<sockaddr*>(&storage);  // NOLINT(*-reinterpret-cast): the sockets API
  socklen_t size = sizeof storage;
  UniqueFd socket(accept4(socket_.get(), peer, &size, SOCK_CLOEXEC | SOCK_NONBLOCK));
  if (!socket && (errno == EAGAIN || errno == ECONNABORTED)) return std::nullopt;
  if (!socket) ThrowErrno("cannot accept a connection");
  setsockopt(socket.get(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &kMostUnsentBytes, sizeof kMostUnsentBytes);
  const int yes = 1;
  setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  std::array<char, NI_MAXHOST> host{};
  getnameinfo(peer, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  return Client{std::move(socket), host.data()};
}

}  // namespace nodeledger
