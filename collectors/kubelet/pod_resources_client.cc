#include "collectors/kubelet/pod_resources_client.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "collectors/kubelet/pod_resources_wire.h"
#include "support/files.h"
#include "support/sleep.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kLargestReply = 64ULL << 20U;
constexpr std::string_view kGrpcOk = "0";
constexpr std::string_view kGrpcResourceExhausted = "8";
constexpr std::string_view kGrpcUnimplemented = "12";

// The kubelet's bucket, which all its clients share, gains a token every 10 ms.
constexpr std::chrono::milliseconds kFirstPause = 10ms;
constexpr std::chrono::milliseconds kLongestPause = 640ms;

// A socket address has room for 107 bytes. A longer path is reached through a descriptor of its folder.
class SocketAddress {
 public:
  explicit SocketAddress(const std::string& path) : path_(path) {
    if (path.size() < sizeof(sockaddr_un::sun_path)) return;
    folder_ = OpenFolder(AT_FDCWD, FolderOf(path));
    path_ = fmt::format("/proc/self/fd/{}/{}", folder_.get(), path.substr(path.rfind('/') + 1));
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
  UniqueFd folder_;
};

std::string Cure(const std::string& socket) {
  if (access(socket.c_str(), W_OK) == 0) return "is the kubelet running?";
  if (errno == EACCES) return "only root may use this socket";
  return "is the kubelet running? If its root is elsewhere, pass --podresources-socket";
}

}  // namespace

std::string PodResourcesClient::Call(const std::string& method, const std::stop_token& stop) {
  if (IsFolder(socket_)) return ReadFile(JoinPath(socket_, method + ".pb"));
  const SocketAddress address(socket_);
  const kube::HttpRequest request{.method = "POST",
                                  .url = "http://localhost/v1.PodResourcesLister/" + method,
                                  .headers = {"content-type: application/grpc", "te: trailers"},
                                  .body = std::string(5, '\0'),  // the frame of an empty message
                                  .grpc_socket = address.path(),
                                  .timeout = 5s,
                                  .largest_body = kLargestReply};
  for (auto pause = kFirstPause;; pause *= 2) {
    kube::HttpResponse response = http_.Send(request, stop);
    const std::string status = response.headers["grpc-status"];
    if (status == kGrpcOk) return std::string(UnframeGrpc(response.body));
    if (status == kGrpcResourceExhausted && pause <= kLongestPause && Sleep(pause, stop)) continue;
    if (status.empty())
      throw std::runtime_error(fmt::format("the reply to {} is truncated: it has no gRPC status", method));
    throw std::runtime_error(
        fmt::format("{} failed with gRPC status {}: {}{}", method, status, response.headers["grpc-message"],
                    status == kGrpcUnimplemented ? "; nodeledger needs Kubernetes 1.23 or later" : ""));
  }
}

PodResources PodResourcesClient::Read(const std::stop_token& stop) {
  std::uint64_t* failures = &failed_calls_.allocatable;
  try {
    // Managers that had started by the first reply had started by the second.
    Allocation allocatable = DecodeAllocatableResponse(Call("GetAllocatableResources", stop));
    failures = &failed_calls_.list;
    return {DecodeListResponse(Call("List", stop)), std::move(allocatable)};
  } catch (const kube::TransportError& error) {
    ++*failures;
    throw std::runtime_error(
        fmt::format("cannot reach the kubelet at {}: {}; {}", socket_, error.what(), Cure(socket_)));
  } catch (const std::runtime_error& error) {
    ++*failures;
    throw std::runtime_error(fmt::format("{}: {}", socket_, error.what()));
  }
}

std::optional<pid_t> ListenerOf(const std::string& socket_path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const SocketAddress reachable(socket_path);
  reachable.path().copy(address.sun_path, sizeof address.sun_path - 1);
  const UniqueFd connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  // NOLINTNEXTLINE(*-reinterpret-cast): the sockets API
  if (connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return std::nullopt;
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer.pid : 0;
}

}  // namespace nodeledger
