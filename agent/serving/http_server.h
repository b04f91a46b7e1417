#pragma once

#include <memory>
#include <string>
#include <thread>

#include "agent/serving/http_message.h"
#include "agent/serving/tls_settings.h"

namespace nodeledger {

// Answers GET and HEAD on a thread of its own. No client can keep another out: each request has a deadline, and when
// the server is full it closes a connection of the address that has the most.
class HttpServer {
 public:
  // Runs on the server's thread, so it must hand anything slow to another.
  using Handler = std::function<void(const ServedRequest&, const Respond&)>;

  // `address` is HOST:PORT; no host means all interfaces, and port 0 any free one. Throws std::runtime_error.
  HttpServer(const std::string& address, const ServerTlsSettings& tls, Handler handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  // With the port that it really has.
  [[nodiscard]] const std::string& address() const;

 private:
  class Loop;

  std::unique_ptr<Loop> loop_;
  std::jthread thread_;
};

}  // namespace nodeledger
