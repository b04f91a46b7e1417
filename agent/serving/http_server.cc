#include "agent/serving/http_server.h"

#include <gnutls/abstract.h>
#include <microhttpd.h>
#include <netdb.h>

#include <array>
#include <stdexcept>

#include "agent/serving/server_tls.h"
#include "support/files.h"
#include "support/handle.h"
#include "support/heap.h"
#include "support/text.h"

namespace nodeledger {
namespace {

constexpr unsigned kIdleSeconds = 15;
constexpr unsigned kMostConnections = 64;
constexpr std::size_t kLargeBody = 32768;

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

void FreeBody(void* released) {
  std::unique_ptr<std::string> body(static_cast<std::string*>(released));
  const bool was_large = body->size() > kLargeBody;
  body.reset();
  if (was_large) TrimHeap();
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
  auto body = std::make_unique<std::string>(std::move(reply.body));
  const Handle<MHD_Response, MHD_destroy_response> response(
      MHD_create_response_from_buffer_with_free_callback_cls(body->size(), body->data(), FreeBody, body.get()));
  if (!response) return MHD_NO;
  static_cast<void>(body.release());  // the response has it now
  MHD_add_response_header(response.get(), MHD_HTTP_HEADER_CONTENT_TYPE, reply.content_type);
  return MHD_queue_response(connection, reply.status, response.get());
}

// Each connection owns a share in the credentials that it started with.
void OnConnection(void* tls, MHD_Connection* connection, void** state, MHD_ConnectionNotificationCode event) {
  std::unique_ptr<ServerTls::Credentials> held(static_cast<ServerTls::Credentials*>(*state));
  if (event != MHD_CONNECTION_NOTIFY_STARTED) return;
  // NOLINTNEXTLINE(*-union-access)
  void* session = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session;
  held = std::make_unique<ServerTls::Credentials>(
      static_cast<ServerTls*>(tls)->Prepare(static_cast<gnutls_session_t>(session)));
  *state = held.release();
}

// The library insists on a certificate of its own, though OnConnection always replaces it.
int NoCertificate(gnutls_session_t /*session*/, const gnutls_datum_t* /*issuers*/, int /*issuer_count*/,
                  const gnutls_pk_algorithm_t* /*algorithms*/, int /*algorithm_count*/, gnutls_pcert_st** /*chain*/,
                  unsigned* /*length*/, gnutls_privkey_t* /*key*/) {
  return -1;
}

template <typename... More>
MHD_Daemon* Start(unsigned flags, const UniqueFd& listener, HttpServer::Handler& handler, More... options) {
  return MHD_start_daemon(flags | MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_ITC, 0, nullptr, nullptr, Answer, &handler,
                          MHD_OPTION_LISTEN_SOCKET, listener.get(), MHD_OPTION_CONNECTION_TIMEOUT, kIdleSeconds,
                          MHD_OPTION_CONNECTION_LIMIT, kMostConnections, options..., MHD_OPTION_END);
}

}  // namespace

HttpServer::~HttpServer() = default;

HttpServer::HttpServer(const std::string& address, const ServerTlsSettings& tls, Handler handler)
    : handler_(std::move(handler)),
      tls_(tls.certificate_file.empty() ? nullptr : std::make_unique<ServerTls>(tls)),
      daemon_(nullptr, MHD_stop_daemon) {
  const std::size_t colon = address.rfind(':');
  const std::string host = address.substr(0, colon);
  const std::string port = colon == std::string::npos ? "" : address.substr(colon + 1);
  try {
    if (!ParseNumber<std::uint16_t>(port)) throw std::runtime_error("expected HOST:PORT");
    UniqueFd listener = host.empty() ? ListenEverywhere(port) : Listen(host, port);
    address_ = host + ':' + PortOf(listener);
    daemon_.reset(tls_ ? Start(MHD_USE_TLS, listener, handler_, MHD_OPTION_HTTPS_CERT_CALLBACK, &NoCertificate,
                               MHD_OPTION_HTTPS_PRIORITIES, tls_->priorities().c_str(), MHD_OPTION_NOTIFY_CONNECTION,
                               &OnConnection, tls_.get())
                       : Start(0, listener, handler_));
    if (!daemon_) throw std::runtime_error("the HTTP server failed to start");
    listener.Release();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("--listen " + address + ": " + error.what());
  }
}

}  // namespace nodeledger
