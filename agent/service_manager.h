#pragma once

#include <optional>
#include <string>

#include "base/time.h"
#include "support/unique_fd.h"

namespace nodeledger {

// Notifies systemd as sd_notify does, and does nothing when not run by systemd. Avoids libsystemd, which would load
// five more libraries to send one datagram. Thread-safe.
class ServiceManager {
 public:
  ServiceManager();

  // Sends one state, such as READY=1.
  void Tell(std::string_view state) const;

  // How often WATCHDOG=1 is due; empty if never.
  [[nodiscard]] std::optional<Duration> feeding_interval() const { return feeding_interval_; }

 private:
  std::string address_;
  UniqueFd socket_;
  std::optional<Duration> feeding_interval_;
};

}  // namespace nodeledger
