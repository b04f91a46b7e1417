#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace nodeledger {

struct ServedRequest {
  std::string path;
  std::string client;        // its IP address
  std::string bearer_token;  // empty if it has none
  bool accepts_gzip = false;
};

struct ServedReply {
  unsigned status = 200;
  std::shared_ptr<const std::string> body;  // never null; many replies can share one
  const char* content_type = "text/plain; charset=utf-8";
  bool is_gzipped = false;
};

// Call it once, now or later, from any thread. It does nothing if the client has gone.
using Respond = std::function<void(ServedReply)>;

// One line, made Printable.
ServedReply TextReply(unsigned status, std::string_view line);

// From the headers Authorization and Accept-Encoding.
std::string BearerTokenIn(std::string_view authorization);
bool AllowsGzip(std::string_view accept_encoding);

}  // namespace nodeledger
