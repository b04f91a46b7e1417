#pragma once

#include <memory>
#include <string>
#include <thread>

#include "agent/serving/http_message.h"
#include "agent/serving/tls_settings.h"

namespace nodeledger {

// Answers GET and HEAD on its own thread. No client can lock another out: each request has a deadline, and a full
// server closes a connection from the IP address that has the most connections. SIGPIPE must be ignored.
class HttpServer {
 public:
  // Runs on the server's thread, so a handler must pass slow work to another thread.
  using Handler = std::function<void(const ServedRequest&, const Respond&)>;

  // `address` is HOST:PORT. An empty host means all interfaces, and port 0 any free port. Throws std::runtime_error.
  HttpServer(const std::string& address, const ServerTlsSettings& tls, Handler handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  // HOST:PORT, with the port that was actually bound.
  [[nodiscard]] const std::string& address() const;

 private:
  class Loop;

  std::unique_ptr<Loop> loop_;
  std::jthread thread_;
};

}  // namespace nodeledger
