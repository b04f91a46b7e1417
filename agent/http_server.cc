#include "agent/http_server.h"

#include <microhttpd.h>
#include <netdb.h>

#include <array>
#include <stdexcept>

#include "support/files.h"
#include "support/handle.h"
#include "support/text.h"

namespace nodeledger {
namespace {

constexpr unsigned kIdleSeconds = 15;
constexpr unsigned kMostConnections = 64;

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

// "::" serves IPv4 as well, where the kernel has IPv6 at all.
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

MHD_Result Answer(void* handler, MHD_Connection* connection, const char* path, const char* method,
                  const char* /*version*/, const char* /*upload*/, std::size_t* /*upload_size*/, void** /*state*/) {
  HttpServer::Reply reply{MHD_HTTP_METHOD_NOT_ALLOWED, "only GET and HEAD are served\n"};
  try {
    if (std::string_view(method) == "GET" || std::string_view(method) == "HEAD")
      reply = (*static_cast<HttpServer::Handler*>(handler))(path);
  } catch (const std::exception& error) {
    reply = {MHD_HTTP_INTERNAL_SERVER_ERROR, Printable(error.what()) + '\n'};
  }
  const Handle<MHD_Response, MHD_destroy_response> response(
      MHD_create_response_from_buffer(reply.body.size(), reply.body.data(), MHD_RESPMEM_MUST_COPY));
  if (!response) return MHD_NO;
  MHD_add_response_header(response.get(), MHD_HTTP_HEADER_CONTENT_TYPE, reply.content_type);
  return MHD_queue_response(connection, reply.status, response.get());
}

}  // namespace

HttpServer::HttpServer(const std::string& address, Handler handler)
    : handler_(std::move(handler)), daemon_(nullptr, MHD_stop_daemon) {
  const std::size_t colon = address.rfind(':');
  const std::string host = address.substr(0, colon);
  const std::string port = colon == std::string::npos ? "" : address.substr(colon + 1);
  try {
    if (!ParseNumber<std::uint16_t>(port)) throw std::runtime_error("expected HOST:PORT");
    UniqueFd listener = host.empty() ? ListenEverywhere(port) : Listen(host, port);
    address_ = host + ':' + PortOf(listener);
    daemon_.reset(MHD_start_daemon(MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_ITC, 0, nullptr, nullptr, Answer, &handler_,
                                   MHD_OPTION_LISTEN_SOCKET, listener.get(), MHD_OPTION_CONNECTION_TIMEOUT,
                                   kIdleSeconds, MHD_OPTION_CONNECTION_LIMIT, kMostConnections, MHD_OPTION_END));
    if (!daemon_) throw std::runtime_error("the HTTP server failed to start");
    listener.Release();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("--listen " + address + ": " + error.what());
  }
}

}  // namespace nodeledger
