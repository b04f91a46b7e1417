#include "collectors/kubelet/pod_resources_client.h"

#include <fmt/core.h>

#include "collectors/kubelet/pod_resources_wire.h"
#include "kube/http.h"
#include "support/files.h"
#include "support/sleep.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kGrpcOk = "0";
constexpr std::string_view kGrpcResourceExhausted = "8";
constexpr std::string_view kGrpcUnimplemented = "12";

// The kubelet rate-limits all podresources clients with one token bucket, which gains a token every 10 ms.
constexpr std::chrono::milliseconds kFirstPause = 10ms;
constexpr std::chrono::milliseconds kLongestPause = 640ms;

std::string Cure(const std::string& socket) {
  if (access(socket.c_str(), W_OK) == 0) return "is the kubelet running?";
  if (errno == EACCES) return "only root may use this socket";
  return "is the kubelet running? If its root is elsewhere, pass --podresources-socket";
}

}  // namespace

std::string_view PodResourcesClient::Call(const std::string& method, const std::stop_token& stop,
                                          const std::function<void()>& meanwhile) {
  if (IsFolder(socket_)) return replayed_ = ReadFile(JoinPath(socket_, method + ".pb"));
  for (auto pause = kFirstPause;; pause *= 2) {
    const GrpcChannel::Reply& response = channel_.Call("/v1.PodResourcesLister/" + method, stop, meanwhile);
    const std::string& status = response.status;
    if (status == kGrpcOk) return UnframeGrpc(response.body);
    if (status == kGrpcResourceExhausted && pause <= kLongestPause && Sleep(pause, stop)) continue;
    if (status.empty())
      throw std::runtime_error(fmt::format("the reply to {} is truncated: it has no gRPC status", method));
    throw std::runtime_error(
        fmt::format("{} failed with gRPC status {}: {}{}", method, status, response.message,
                    status == kGrpcUnimplemented ? "; nodeledger needs Kubernetes 1.23 or later" : ""));
  }
}

void PodResourcesClient::AskAllocatable(const std::stop_token& stop) {
  const std::string_view reply = Call("GetAllocatableResources", stop);
  if (const std::uint64_t digest = DigestOfAllocatableResponse(reply); digest != digest_) {
    allocatable_ = DecodeAllocatableResponse(reply);
    digest_ = digest;
  }
}

PodResources PodResourcesClient::Read(bool reuses_allocatable, const std::stop_token& stop,
                                      const std::function<void()>& meanwhile) {
  std::uint64_t* failures = &failed_calls_.allocatable;
  try {
    // Ask for allocatable first: if it shows a manager running, List includes that manager's allocations.
    if (!reuses_allocatable) AskAllocatable(stop);
    failures = &failed_calls_.list;
    return {DecodeListResponse(Call("List", stop, meanwhile)), allocatable_};
  } catch (const kube::TransportError& error) {
    ++*failures;
    throw std::runtime_error(
        fmt::format("cannot reach the kubelet at {}: {}; {}", socket_, error.what(), Cure(socket_)));
  } catch (const std::runtime_error& error) {
    ++*failures;
    throw std::runtime_error(fmt::format("{}: {}", socket_, error.what()));
  }
}

}  // namespace nodeledger
