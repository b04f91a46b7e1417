#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "accounting/kubelet/state.h"
#include "collectors/kubelet/grpc_channel.h"

namespace nodeledger {

// A client of the kubelet's podresources API.
// If `socket` is a folder, the client replays the recorded replies in its List.pb and GetAllocatableResources.pb.
class PodResourcesClient {
 public:
  explicit PodResourcesClient(std::string socket) : socket_(std::move(socket)), channel_(socket_) {}

  // Calls GetAllocatableResources and List. With `reuses_allocatable`, the last reply stands in for the first call.
  // `meanwhile` may run while the List call is in flight. Retries briefly when rate-limited.
  // Throws std::runtime_error, naming the cause and the fix.
  PodResources Read(bool reuses_allocatable, const std::stop_token& stop, const std::function<void()>& meanwhile);

  // The last reply to GetAllocatableResources.
  [[nodiscard]] const Allocatable& allocatable() const { return allocatable_; }

  [[nodiscard]] bool IsConnected() const { return channel_.IsConnected(); }
  // Call when the socket has been replaced.
  void Disconnect() { channel_.Disconnect(); }

  // Returns the raw protobuf reply to one call, without its gRPC frame. It is valid until the next call.
  std::string_view Call(const std::string& method, const std::stop_token& stop,
                        const std::function<void()>& meanwhile = {});

  [[nodiscard]] FailedCalls failed_calls() const { return failed_calls_; }

 private:
  void AskAllocatable(const std::stop_token& stop);

  FailedCalls failed_calls_;
  std::string socket_;
  GrpcChannel channel_;
  std::string replayed_;
  std::optional<std::uint64_t> digest_;  // of the reply that `allocatable_` was decoded from
  Allocatable allocatable_;
};

}  // namespace nodeledger
