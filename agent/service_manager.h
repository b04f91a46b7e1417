#pragma once

#include <optional>
#include <string>

#include "base/time.h"
#include "support/unique_fd.h"

namespace nodeledger {

// Talks to systemd as sd_notify does, and does nothing where there is none. The protocol is one datagram, for which
// libsystemd would load five more libraries. Thread-safe.
class ServiceManager {
 public:
  ServiceManager();

  // Such as READY=1.
  void Tell(std::string_view state) const;

  // How often WATCHDOG=1 is due; empty if never.
  [[nodiscard]] std::optional<Duration> feeding_interval() const { return feeding_interval_; }

 private:
  std::string address_;
  UniqueFd socket_;
  std::optional<Duration> feeding_interval_;
};

}  // namespace nodeledger
