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

  // Calls List, and also GetAllocatableResources unless `allocatable` is given. Retries briefly when rate-limited.
  // `meanwhile` may run while the List call is in flight. Throws std::runtime_error, naming the cause and the fix.
  PodResources Read(std::optional<Allocatable> allocatable, const std::stop_token& stop,
                    const std::function<void()>& meanwhile);

  // Call when the socket has been replaced.
  void Disconnect() { channel_.Disconnect(); }

  // Returns the raw protobuf reply to one call, without its gRPC frame. It is valid until the next call.
  std::string_view Call(const std::string& method, const std::stop_token& stop,
                        const std::function<void()>& meanwhile = {});

  [[nodiscard]] FailedCalls failed_calls() const { return failed_calls_; }

 private:
  Allocatable AskAllocatable(const std::stop_token& stop);

  FailedCalls failed_calls_;
  std::string socket_;
  GrpcChannel channel_;
  std::string replayed_;
  std::string allocatable_reply_;  // the last one that was decoded, into `allocatable_`
  Allocatable allocatable_;
};

}  // namespace nodeledger
