#pragma once

#include <sys/types.h>

#include <optional>
#include <stop_token>
#include <string>

#include "accounting/kubelet.h"
#include "kube/http.h"

namespace nodeledger {

// Asks the kubelet's podresources socket. It connects by path for every call, so a new socket needs nothing special.
// A folder in place of the socket is a recording, with the replies in List.pb and GetAllocatableResources.pb.
class PodResourcesClient {
 public:
  explicit PodResourcesClient(std::string socket) : socket_(std::move(socket)) {}

  // Retries briefly when rate-limited. Throws std::runtime_error, naming the cause and the cure.
  PodResources Read(const std::stop_token& stop);

  // One reply as it came, without its frame.
  std::string Call(const std::string& method, const std::stop_token& stop);

  [[nodiscard]] FailedCalls failed_calls() const { return failed_calls_; }

 private:
  FailedCalls failed_calls_;
  std::string socket_;
  kube::HttpClient http_;
};

// The process that listens on a Unix socket: 0 if it is outside our PID namespace, and empty if none does.
std::optional<pid_t> ListenerOf(const std::string& socket_path);

}  // namespace nodeledger
