#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "agent/serving/tls_settings.h"

struct MHD_Daemon;

namespace nodeledger {

class ServerTls;

// Answers GET and HEAD on a thread of its own. A client that stalls delays no other.
class HttpServer {
 public:
  struct Reply {
    unsigned status = 200;
    std::string body;
    const char* content_type = "text/plain; charset=utf-8";
  };
  using Handler = std::function<Reply(std::string_view path)>;

  // `address` is HOST:PORT; no host means all interfaces, and port 0 any free one. Throws std::runtime_error.
  HttpServer(const std::string& address, const ServerTlsSettings& tls, Handler handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  // With the port that it really has.
  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  Handler handler_;
  std::string address_;
  std::unique_ptr<ServerTls> tls_;
  std::unique_ptr<MHD_Daemon, void (*)(MHD_Daemon*)> daemon_;
};

}  // namespace nodeledger
