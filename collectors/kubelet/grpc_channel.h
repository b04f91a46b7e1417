#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

namespace nodeledger {

// Unary gRPC calls with an empty request, on one HTTP/2 connection to a Unix socket. libcurl 7.88 cannot use such a
// connection twice, and a new one for each call costs more than the call. For one thread.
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

  // Connects if need be. Throws kube::TransportError, at the latest after 5 s.
  // `meanwhile`, if given, runs each time that the request has been sent.
  Reply Call(const std::string& path, const std::stop_token& stop, const std::function<void()>& meanwhile = {});

  void Disconnect();

 private:
  class Connection;

  std::string socket_path_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace nodeledger
