#pragma once

#include <optional>
#include <string>

#include "support/unique_fd.h"

namespace nodeledger {

// A listening TCP socket that never blocks.
class Listener {
 public:
  struct Client {
    UniqueFd socket;
    std::string host;  // numeric
  };

  // `address` is HOST:PORT; no host means all interfaces, and port 0 any free one. Throws std::runtime_error.
  explicit Listener(const std::string& address);

  // Empty if nobody waits. Throws std::system_error if the process lacks a descriptor or memory for one who does.
  [[nodiscard]] std::optional<Client> Accept() const;

  [[nodiscard]] int fd() const { return socket_.get(); }
  // With the port that it really has.
  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  UniqueFd socket_;
  std::string address_;
};

}  // namespace nodeledger
