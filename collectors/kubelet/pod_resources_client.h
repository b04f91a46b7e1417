#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "accounting/kubelet/state.h"
#include "collectors/kubelet/grpc_channel.h"

namespace nodeledger {

// Asks the kubelet's podresources socket.
// A folder in place of the socket is a recording, with the replies in List.pb and GetAllocatableResources.pb.
class PodResourcesClient {
 public:
  explicit PodResourcesClient(std::string socket) : socket_(std::move(socket)), channel_(socket_) {}

  // Retries briefly when rate-limited. Throws std::runtime_error, naming the cause and the cure.
  // What is `allocatable` already need not be asked for. `meanwhile` may run while the kubelet lists its pods.
  PodResources Read(std::optional<Allocation> allocatable, const std::stop_token& stop,
                    const std::function<void()>& meanwhile);

  // Call when the socket has been replaced.
  void Disconnect() { channel_.Disconnect(); }

  // One reply as it came, without its frame.
  std::string Call(const std::string& method, const std::stop_token& stop, const std::function<void()>& meanwhile = {});

  [[nodiscard]] FailedCalls failed_calls() const { return failed_calls_; }

 private:
  FailedCalls failed_calls_;
  std::string socket_;
  GrpcChannel channel_;
};

}  // namespace nodeledger
