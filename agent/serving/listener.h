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
    std::string host;  // the IP address
  };

  // `address` is HOST:PORT. An empty host means all interfaces, and port 0 any free port. Throws std::runtime_error.
  explicit Listener(const std::string& address);

  // Returns nullopt if no client is waiting. Throws std::system_error if the process is out of file descriptors or
  // memory.
  [[nodiscard]] std::optional<Client> Accept() const;

  [[nodiscard]] int fd() const { return socket_.get(); }
  // HOST:PORT, with the port that was actually bound.
  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  UniqueFd socket_;
  std::string address_;
};

}  // namespace nodeledger
