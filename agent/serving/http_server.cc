#include "agent/serving/http_server.h"

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <map>
#include <set>
#include <sstream>

#include "agent/serving/listener.h"
#include "agent/serving/server_tls.h"
#include "base/result.h"
#include "base/time.h"
#include "support/descriptors.h"
#include "support/text.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;
namespace asio = boost::asio;
namespace http = boost::beast::http;
using Descriptor = asio::posix::stream_descriptor;
using Error = boost::system::error_code;

constexpr Duration kTimeForFirstRequest = 15s;
constexpr Duration kTimeForReply = 30s;
constexpr Duration kTimeBetweenRequests = 5min;  // a scraper keeps its connection, and so its TLS session
constexpr Duration kRestAfterFailure = 200ms;

constexpr std::uint32_t kLongestHeader = 32 << 10;
constexpr std::size_t kUsualWrite = 16 << 10;
constexpr std::size_t kMostConnections = 256;
// Accept at most this many new connections before serving the open ones again.
constexpr std::size_t kAcceptsPerTurn = 8;

std::size_t ConnectionLimit() { return std::clamp(QuarterOfDescriptors(), 2 * kAcceptsPerTurn, kMostConnections); }

std::string HeaderOf(const ServedReply& reply, unsigned version, bool keeps_alive) {
  http::response<http::empty_body> response(static_cast<http::status>(reply.status), version);
  response.keep_alive(keeps_alive);
  response.content_length(reply.body->size());
  response.set(http::field::content_type, reply.content_type);
  response.set(http::field::vary, "Accept-Encoding");
  if (reply.is_gzipped) response.set(http::field::content_encoding, "gzip");
  if (response.result() == http::status::unauthorized) response.set(http::field::www_authenticate, "Bearer");
  std::ostringstream text;
  text << response.base();
  return std::move(text).str();
}

class Connection;

// What the connections of one server share.
struct Site {
  HttpServer::Handler handler;
  // Shared, because a reply can come after the server has gone.
  std::shared_ptr<asio::io_context> events = std::make_shared<asio::io_context>();
  std::set<std::shared_ptr<Connection>> open;
};

// Answers one client's requests in turn, until an error or a deadline. Only for the server's thread.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  // `session` is null without TLS.
  Connection(Site& site, Listener::Client client, Handle<SSL, SSL_free> session)
      : site_(site),
        host_(std::move(client.host)),
        socket_(*site.events, client.socket.get()),
        deadline_(*site.events) {
    static_cast<void>(client.socket.Release());
    if (session) tls_.emplace(socket_, session.release());
  }

  void Start() {
    Allow(kTimeForFirstRequest);
    if (!tls_) return Read();
    tls_->async_handshake(asio::ssl::stream_base::server, Then(&Connection::Read));
  }

  // Drops what is unsent, so that the kernel keeps nothing for a client that does not read.
  void CutOff() {
    const linger drop_unsent{.l_onoff = 1, .l_linger = 0};
    setsockopt(socket_.native_handle(), SOL_SOCKET, SO_LINGER, &drop_unsent, sizeof drop_unsent);
    Close();
  }

  [[nodiscard]] const std::string& host() const { return host_; }
  [[nodiscard]] Instant last_active() const { return last_active_; }

 private:
  // One type for every completion handler keeps the library's templates from multiplying.
  struct Step {
    std::shared_ptr<Connection> self;
    void (Connection::*next)();

    void operator()(const Error& error, std::size_t /*bytes*/ = 0) const {
      if (!self->socket_.is_open()) return;
      if (!error) return (*self.*next)();
      const bool is_malformed = error.category() == Error(http::error::bad_method).category() &&
                                error != http::error::end_of_stream && error != http::error::partial_message;
      is_malformed ? self->Refuse(error == http::error::header_limit ? 431 : 400, error.message()) : self->Close();
    }
  };

  Step Then(void (Connection::*next)()) { return {shared_from_this(), next}; }

  void Allow(Duration time) {
    last_active_ = std::chrono::steady_clock::now();
    deadline_.expires_at(last_active_ + time);
    deadline_.async_wait([self = shared_from_this()](const Error& error) {
      if (!error) self->CutOff();
    });
  }

  void Close() {
    Error ignored;
    socket_.close(ignored);
    deadline_.cancel();
    site_.open.erase(shared_from_this());
  }

  void Read() {
    parser_.emplace().header_limit(kLongestHeader);
    if (tls_) return http::async_read_header(*tls_, received_, *parser_, Then(&Connection::Dispatch));
    http::async_read_header(socket_, received_, *parser_, Then(&Connection::Dispatch));
  }

  void Dispatch() {
    Allow(kTimeForReply);
    const auto& header = parser_->get();
    if (header.method() != http::verb::get && header.method() != http::verb::head)
      return Refuse(405, "only GET and HEAD are served");
    keeps_alive_ = header.keep_alive() && parser_->is_done();  // a body is never read
    const Respond respond = [events = site_.events, weak = weak_from_this()](ServedReply reply) {
      asio::post(*events, [weak, later = std::move(reply)] {
        if (const std::shared_ptr<Connection> self = weak.lock()) self->Reply(later);
      });
    };
    std::string_view target = header.target();
    const ServedRequest request{std::string(TakeUntil(target, '?')), host_,
                                BearerTokenIn(header[http::field::authorization]),
                                AllowsGzip(header[http::field::accept_encoding])};
    if (const Status handled = Attempt([&] { site_.handler(request, respond); }); !handled)
      respond(TextReply(500, handled.error()));
  }

  void Refuse(unsigned status, std::string_view why) {
    keeps_alive_ = false;
    Reply(TextReply(status, why));
  }

  void Reply(const ServedReply& reply) {
    if (body_ || !socket_.is_open()) return;
    unsent_ = HeaderOf(reply, parser_->get().version(), keeps_alive_);
    body_ = reply.body;
    next_piece_ = parser_->get().method() == http::verb::head ? body_->piece_count() : 0;
    Write();
  }

  // The body is unpacked only as fast as the client reads it.
  void Write() {
    while (unsent_.size() < kUsualWrite && next_piece_ < body_->piece_count()) unsent_ += body_->Piece(next_piece_++);
    if (tls_) return asio::async_write(*tls_, asio::buffer(unsent_), Then(&Connection::OnWritten));
    asio::async_write(socket_, asio::buffer(unsent_), Then(&Connection::OnWritten));
  }

  void OnWritten() {
    std::string().swap(unsent_);
    if (next_piece_ < body_->piece_count()) return Write();
    body_.reset();
    if (keeps_alive_) {
      Allow(kTimeBetweenRequests);
      return Read();
    }
    if (tls_) return tls_->async_shutdown(Then(&Connection::Close));
    shutdown(socket_.native_handle(), SHUT_WR);
    Drain();
  }

  // Closing a socket with unread input would reset it, and the client could lose the reply.
  void Drain() { socket_.async_read_some(received_.prepare(kUsualWrite), Then(&Connection::Drain)); }

  Site& site_;
  const std::string host_;
  Descriptor socket_;
  std::optional<asio::ssl::stream<Descriptor&>> tls_;
  asio::steady_timer deadline_;
  Instant last_active_;
  boost::beast::flat_buffer received_;
  std::optional<http::request_parser<http::empty_body>> parser_;
  bool keeps_alive_ = false;
  std::shared_ptr<const PackedText> body_;  // set while a reply is being sent
  std::size_t next_piece_ = 0;
  std::string unsent_;
};

}  // namespace

// Accepts connections, and keeps their number within the limit.
class HttpServer::Loop {
 public:
  Loop(const std::string& address, const ServerTlsSettings& tls, Handler handler)
      : site_{std::move(handler)}, tls_(tls.IsOn() ? std::make_unique<ServerTls>(tls) : nullptr), listener_(address) {
    arrivals_.assign(fcntl(listener_.fd(), F_DUPFD_CLOEXEC, 0));
  }

  void Run(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { site_.events->stop(); });
    AwaitClients();
    // A connection whose step has thrown, for lack of memory, ends at its deadline.
    while (!stop.stop_requested()) log_.Report(Attempt([this] { site_.events->run(); }));
    for (const std::shared_ptr<Connection>& connection : std::exchange(site_.open, {})) connection->CutOff();
  }

  [[nodiscard]] const std::string& address() const { return listener_.address(); }

 private:
  void AwaitClients() {
    arrivals_.async_wait(Descriptor::wait_read, [this](const Error& /*error*/) {
      const Status accepted = Attempt([this] { AcceptSome(); });
      log_.Report(accepted);
      if (accepted) return AwaitClients();
      rest_.expires_after(kRestAfterFailure);
      rest_.async_wait([this](const Error& /*error*/) { AwaitClients(); });
    });
  }

  void AcceptSome() {
    for (std::size_t i = 0; i < kAcceptsPerTurn; ++i) {
      std::optional<Listener::Client> client = listener_.Accept();
      if (!client) return;
      const auto connection =
          std::make_shared<Connection>(site_, *std::move(client), tls_ ? tls_->NewSession() : nullptr);
      site_.open.insert(connection);
      connection->Start();
      if (site_.open.size() > limit_) MakeRoom();
    }
  }

  // Finds the IP address that has the most connections, and closes its longest-idle one.
  void MakeRoom() const {
    std::map<std::string_view, std::ptrdiff_t> counts;
    for (const auto& connection : site_.open) ++counts[connection->host()];
    const std::shared_ptr<Connection> victim = std::ranges::min(site_.open, {}, [&counts](const auto& connection) {
      return std::pair(-counts[connection->host()], connection->last_active());
    });
    victim->CutOff();
  }

  Site site_;
  const std::unique_ptr<ServerTls> tls_;
  const Listener listener_;
  const std::size_t limit_ = ConnectionLimit();
  Descriptor arrivals_{*site_.events};
  asio::steady_timer rest_{*site_.events};
  ProblemLog log_{"serving"};
};

HttpServer::HttpServer(const std::string& address, const ServerTlsSettings& tls, Handler handler) {
  try {
    loop_ = std::make_unique<Loop>(address, tls, std::move(handler));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("--listen " + address + ": " + error.what());
  }
  thread_ = std::jthread([this](const std::stop_token& stop) { loop_->Run(stop); });
}

HttpServer::~HttpServer() = default;

const std::string& HttpServer::address() const { return loop_->address(); }

}  // namespace nodeledger
