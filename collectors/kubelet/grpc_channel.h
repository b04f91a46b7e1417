#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

namespace nodeledger {

// Makes unary gRPC calls with an empty request, over one HTTP/2 connection to a Unix socket. Use from one thread only.
// libcurl is not used because 7.88 cannot reuse such a connection, and connecting costs more than the call itself.
class GrpcChannel {
 public:
  struct Reply {
    std::string status;  // empty if the server gave none
    std::string message;
    std::string body;
  };

  explicit GrpcChannel(std::string socket_path);
  GrpcChannel(const GrpcChannel&) = delete;
  GrpcChannel& operator=(const GrpcChannel&) = delete;
  ~GrpcChannel();

  // Connects if necessary. Throws kube::TransportError if the call fails or takes more than 5 s.
  // `meanwhile`, if given, runs between sending the request and reading the reply. It runs again on a retry.
  // The reply is valid until the next call.
  const Reply& Call(const std::string& path, const std::stop_token& stop, const std::function<void()>& meanwhile = {});

  // False once the server has closed the connection of the last call, as it does when it dies.
  [[nodiscard]] bool IsConnected() const;
  void Disconnect();

 private:
  class Connection;

  std::string socket_path_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace nodeledger
