#include "agent/node/triggers.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>

#include "collectors/kubelet/checkpoints.h"
#include "support/file_events.h"
#include "support/sleep.h"

namespace nodeledger {
namespace {

// The kubelet renames files into place, so it is the folder that must be watched.
constexpr std::uint32_t kWatchedEvents =
    IN_MOVED_TO | IN_MOVED_FROM | IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_ONLYDIR;

std::string BaseName(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

Triggers::Triggers(const KubeletPaths& paths, std::string notify_file)
    : state_dir_(paths.state_dir),
      device_dirs_(DeviceFolders(paths)),
      socket_dir_(FolderOf(paths.socket)),
      socket_name_(BaseName(paths.socket)),
      notify_file_(std::move(notify_file)),
      inotify_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)),
      wake_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {
  if (!wake_) ThrowErrno("cannot create an eventfd");
}

void Triggers::Poke(Cause cause) {
  pokes_ |= 1U << static_cast<unsigned>(cause);
  eventfd_write(wake_.get(), 1);
}

void Triggers::WatchNotifyFile() {
  const auto watch = [this] {
    return inotify_add_watch(inotify_.get(), notify_file_.c_str(), IN_ATTRIB | IN_MODIFY) >= 0;
  };
  notify_log_.Report(Attempt([&] {
    if (watch()) return;
    if (!UniqueFd(open(notify_file_.c_str(), O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644)) || !watch())
      ThrowErrno("cannot watch " + notify_file_);
  }));
}

bool Triggers::WatchFolders(Cause cause) {
  if (is_watching_ && cause != Cause::kTimer && cause != Cause::kKubelet) return true;
  if (!notify_file_.empty()) WatchNotifyFile();
  const auto watch = [this](const std::string& folder) {
    return inotify_add_watch(inotify_.get(), folder.c_str(), kWatchedEvents) >= 0;
  };
  const bool has_state = watch(state_dir_);
  for (const std::string& folder : device_dirs_) watch(folder);  // the kubelet makes it before it makes its socket
  is_watching_ = watch(socket_dir_) && has_state;
  return is_watching_;
}

std::optional<Triggers::Cause> Triggers::DrainFileEvents() {
  const std::string socket_folder = BaseName(socket_dir_);
  // An event has no name if the inotify queue overflowed, a watched folder was removed, or the notify file changed.
  const std::array<std::string_view, 5> others = {"", kDeviceFolder, kDeviceCheckpointFile, socket_name_,
                                                  socket_folder};
  std::optional<Cause> cause;
  ReadFileEvents(inotify_.get(), [&](const FileEvent& event) {
    if (event.name == kCpuCheckpointFile) cause = std::max<std::optional<Cause>>(cause, Cause::kCpuCheckpoint);
    if (event.name == kMemoryCheckpointFile) cause = std::max<std::optional<Cause>>(cause, Cause::kMemoryCheckpoint);
    if (std::ranges::count(others, event.name) != 0) cause = Cause::kKubelet;
  });
  return cause;
}

Triggers::Cause Triggers::Wait(std::optional<Instant> deadline, const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] { Poke(Cause::kTimer); });
  while (true) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline.value_or(Instant()) - std::chrono::steady_clock::now());
    std::array<pollfd, 2> sources = {{{wake_.get(), POLLIN, 0}, {inotify_.get(), POLLIN, 0}}};
    const int ready = poll(sources.data(), sources.size(),
                           deadline ? static_cast<int>(std::clamp<long>(left.count(), 0, INT_MAX)) : -1);
    // Do not spin: poll fails at once if RLIMIT_NOFILE is lowered far enough.
    if (ready < 0) Sleep(std::chrono::milliseconds(200), stop);
    eventfd_t ignored = 0;
    if (sources[0].revents != 0) eventfd_read(wake_.get(), &ignored);
    unsigned pokes = pokes_.exchange(0);
    if (const std::optional<Cause> cause = sources[1].revents != 0 ? DrainFileEvents() : std::nullopt)
      pokes |= 1U << static_cast<unsigned>(*cause);
    if (pokes != 0) return static_cast<Cause>(std::bit_width(pokes) - 1);
    if (ready == 0 || (deadline && left.count() <= 0)) return Cause::kTimer;
  }
}

}  // namespace nodeledger
