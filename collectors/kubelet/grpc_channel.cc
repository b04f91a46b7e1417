#include "collectors/kubelet/grpc_channel.h"

#include <nghttp2/nghttp2.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <optional>
#include <system_error>

#include "base/time.h"
#include "kube/http.h"
#include "support/handle.h"
#include "support/unix_socket.h"

namespace nodeledger {
namespace {

using kube::TransportError;
using std::chrono::steady_clock;

constexpr std::chrono::seconds kTimeout(5);
constexpr std::int32_t kLargestReply = 64 << 20;
constexpr std::size_t kEmptyFrameBytes = 5;

// NOLINTBEGIN(*-reinterpret-cast,*-const-cast): nghttp2 takes text as bytes, and copies it
std::string_view TextOf(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

nghttp2_nv Header(std::string_view name, std::string_view value) {
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  };
  return {bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE};
}
// NOLINTEND(*-reinterpret-cast,*-const-cast)

[[noreturn]] void FailWithErrno() { throw TransportError(std::generic_category().message(errno)); }

ssize_t Checked(ssize_t result) {
  if (result < 0) throw TransportError(nghttp2_strerror(static_cast<int>(result)));
  return result;
}

ssize_t GiveEmptyFrame(nghttp2_session* /*session*/, std::int32_t /*stream*/, std::uint8_t* buffer, std::size_t room,
                       std::uint32_t* flags, nghttp2_data_source* /*source*/, void* /*self*/) {
  if (room < kEmptyFrameBytes) return NGHTTP2_ERR_CALLBACK_FAILURE;
  std::memset(buffer, 0, kEmptyFrameBytes);
  *flags |= NGHTTP2_DATA_FLAG_EOF;
  return kEmptyFrameBytes;
}

}  // namespace

// A Connection must be discarded after any error.
class GrpcChannel::Connection {
 public:
  explicit Connection(const std::string& path) : socket_(ConnectTo(path)) {
    if (!socket_) FailWithErrno();
    nghttp2_session_callbacks* raw_callbacks = nullptr;
    Checked(nghttp2_session_callbacks_new(&raw_callbacks));
    const Handle<nghttp2_session_callbacks, nghttp2_session_callbacks_del> callbacks(raw_callbacks);
    nghttp2_session_callbacks_set_on_header_callback(raw_callbacks, OnHeader);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(raw_callbacks, OnData);
    nghttp2_session_callbacks_set_on_stream_close_callback(raw_callbacks, OnClose);
    nghttp2_session* session = nullptr;
    Checked(nghttp2_session_client_new(&session, raw_callbacks, this));
    session_.reset(session);
    const nghttp2_settings_entry window{NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, kLargestReply};
    Checked(nghttp2_submit_settings(session, NGHTTP2_FLAG_NONE, &window, 1));
    Checked(nghttp2_session_set_local_window_size(session, NGHTTP2_FLAG_NONE, 0, kLargestReply));
  }

  const Reply& Call(const std::string& path, Instant deadline, const std::stop_token& stop,
                    const std::function<void()>& meanwhile) {
    const std::stop_callback interrupt(stop, [this] { shutdown(socket_.get(), SHUT_RDWR); });
    const std::array headers = {Header(":method", "POST"),
                                Header(":scheme", "http"),
                                Header(":authority", "localhost"),
                                Header(":path", path),
                                Header("content-type", "application/grpc"),
                                Header("te", "trailers")};
    // The body keeps its memory, which the kernel would otherwise have to map again for each large reply.
    for (std::string* part : {&reply_.status, &reply_.message, &reply_.body}) part->clear();
    const nghttp2_data_provider body{.read_callback = GiveEmptyFrame};
    Checked(nghttp2_submit_request(session_.get(), nullptr, headers.data(), headers.size(), &body, nullptr));
    Send();
    if (meanwhile) meanwhile();
    for (closed_with_.reset(); !closed_with_;) {
      Send();
      Receive(deadline);
    }
    if (*closed_with_ != NGHTTP2_NO_ERROR)
      throw TransportError(std::string("the call was reset: ") + nghttp2_http2_strerror(*closed_with_));
    return reply_;
  }

  [[nodiscard]] bool IsOpen() const {
    pollfd hang_up{socket_.get(), POLLRDHUP, 0};
    return poll(&hang_up, 1, 0) == 0;
  }

 private:
  // Our requests are tiny. If the socket cannot take one at once, the server is not reading, so that is an error.
  void Send() {
    std::string pending;
    const std::uint8_t* bytes = nullptr;
    while (const ssize_t size = Checked(nghttp2_session_mem_send(session_.get(), &bytes)))
      pending += TextOf(bytes, size);
    if (!pending.empty() && send(socket_.get(), pending.data(), pending.size(), MSG_NOSIGNAL) != std::ssize(pending))
      FailWithErrno();
  }

  void Receive(Instant deadline) {
    pollfd source{socket_.get(), POLLIN, 0};
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - steady_clock::now());
    if (left.count() <= 0 || poll(&source, 1, static_cast<int>(left.count())) == 0)
      throw TransportError("no answer within 5 s");
    std::array<std::uint8_t, 65536> buffer;  // NOLINT(*-member-init): filled by recv
    const ssize_t size = recv(socket_.get(), buffer.data(), buffer.size(), 0);
    if (size < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (size < 0) FailWithErrno();
    if (size == 0) throw TransportError("the connection was closed");
    const ssize_t result = nghttp2_session_mem_recv(session_.get(), buffer.data(), size);
    if (std::ssize(reply_.body) > kLargestReply) throw std::length_error("the kubelet's reply is larger than 64 MiB");
    Checked(result);
  }

  // Only one call is open at a time, so these callbacks can ignore the stream id.
  static int OnHeader(nghttp2_session* /*session*/, const nghttp2_frame* /*frame*/, const std::uint8_t* name,
                      std::size_t name_size, const std::uint8_t* value, std::size_t value_size, std::uint8_t /*flags*/,
                      void* self) {
    Reply& reply = static_cast<Connection*>(self)->reply_;
    if (TextOf(name, name_size) == "grpc-status") reply.status = TextOf(value, value_size);
    if (TextOf(name, name_size) == "grpc-message") reply.message = TextOf(value, value_size);
    return 0;
  }

  static int OnData(nghttp2_session* /*session*/, std::uint8_t /*flags*/, std::int32_t /*stream*/,
                    const std::uint8_t* data, std::size_t size, void* self) {
    static_cast<Connection*>(self)->reply_.body += TextOf(data, size);
    return 0;
  }

  static int OnClose(nghttp2_session* /*session*/, std::int32_t /*stream*/, std::uint32_t error, void* self) {
    static_cast<Connection*>(self)->closed_with_ = error;
    return 0;
  }

  UniqueFd socket_;
  Reply reply_;
  std::optional<std::uint32_t> closed_with_;
  Handle<nghttp2_session, nghttp2_session_del> session_;
};

GrpcChannel::GrpcChannel(std::string socket_path) : socket_path_(std::move(socket_path)) {}

GrpcChannel::~GrpcChannel() = default;

bool GrpcChannel::IsConnected() const { return connection_ && connection_->IsOpen(); }

void GrpcChannel::Disconnect() { connection_.reset(); }

const GrpcChannel::Reply& GrpcChannel::Call(const std::string& path, const std::stop_token& stop,
                                            const std::function<void()>& meanwhile) {
  const Instant deadline = steady_clock::now() + kTimeout;
  while (true) {
    const bool is_new = !connection_;
    if (is_new) connection_ = std::make_unique<Connection>(socket_path_);
    try {
      return connection_->Call(path, deadline, stop, meanwhile);
    } catch (const std::length_error& error) {
      Disconnect();
      throw std::runtime_error(error.what());
    } catch (const TransportError&) {
      Disconnect();
      // Retry only if the connection was reused, because the server may have closed it while it was idle.
      if (is_new || steady_clock::now() >= deadline || stop.stop_requested()) throw;
    }
  }
}

}  // namespace nodeledger
