#include "cgroups/life_watcher.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>

#include <array>
#include <cerrno>
#include <utility>

#include "cgroups/names.h"
#include "cgroups/sample_reader.h"
#include "support/files.h"
#include "support/sleep.h"

namespace nodeledger::cgroups {
namespace {

constexpr std::size_t kMostLives = 10'000;

}  // namespace

LifeWatcher::LifeWatcher()
    : inotify_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)), wake_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {
  if (inotify_ && wake_) thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

int LifeWatcher::AddWatch(const std::string& path, std::uint32_t mask) {
  const int watch = inotify_add_watch(inotify_.get(), JoinPath(mount_.path, path).c_str(), mask);
  if (watch < 0 && errno != ENOENT && errno != EACCES) {
    health_ = Failure{
        "inotify has failed, so what pods use in their last seconds is unattributed; raise "
        "fs.inotify.max_user_instances and fs.inotify.max_user_watches"};
  }
  return watch;
}

void LifeWatcher::WatchParent(const std::string& path) {
  if (const int watch = AddWatch(path, IN_CREATE | IN_DELETE | IN_ONLYDIR); watch >= 0) parents_[watch] = path;
}

void LifeWatcher::WatchPod(const std::string& uid, const std::string& path) {
  ForgetPod(uid);
  WatchedPod& pod = pods_[uid] = {path};
  // On cgroup v2, cgroup.events changes when the pod's last process has gone.
  for (const int watch : {AddWatch(path, IN_DELETE | IN_ONLYDIR),
                          mount_.is_v2 ? AddWatch(JoinPath(path, "cgroup.events"), IN_MODIFY) : -1}) {
    if (watch < 0) continue;
    pod.watches.push_back(watch);
    pod_of_watch_[watch] = uid;
  }
}

// The kernel keeps a watch on a removed cgroup until it is told to drop it.
void LifeWatcher::ForgetPod(const std::string& uid) {
  const auto pod = pods_.extract(uid);
  if (!pod) return;
  for (const int watch : pod.mapped().watches) {
    inotify_rm_watch(inotify_.get(), watch);
    pod_of_watch_.erase(watch);
  }
}

void LifeWatcher::ReadCounter(const std::string& uid) {
  const auto pod = pods_.find(uid);
  if (pod == pods_.end()) return;
  // The time comes first, so that it is never later than the reading.
  const Instant now = std::chrono::steady_clock::now();
  if (const std::optional<Duration> cpu_time = ReadCpuTime(mount_, pod->second.path)) {
    lives_[uid].read = now;
    lives_[uid].cpu_time = cpu_time;
  }
}

void LifeWatcher::OnEvent(const FileEvent& event) {
  const auto& [watch, mask, name] = event;
  if (lives_.size() >= kMostLives) return;
  if (const auto pod = pod_of_watch_.find(watch); pod != pod_of_watch_.end()) return ReadCounter(pod->second);
  const auto parent = parents_.find(watch);
  const std::optional<std::string> uid = PodOfFolder(name);
  if (parent == parents_.end() || !uid) return;
  const std::string path = JoinPath(parent->second, name);
  if ((mask & IN_CREATE) != 0) {
    lives_[*uid] = {.began = std::chrono::steady_clock::now()};
    WatchPod(*uid, path);
  } else if (const auto pod = pods_.find(*uid); pod != pods_.end() && pod->second.path == path) {
    lives_[*uid].ended = std::chrono::steady_clock::now();
    ForgetPod(*uid);
  }
}

void LifeWatcher::TakeEvents() { ReadFileEvents(inotify_.get(), std::bind_front(&LifeWatcher::OnEvent, this)); }

void LifeWatcher::Run(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] { eventfd_write(wake_.get(), 1); });
  while (!stop.stop_requested()) {
    std::array<pollfd, 2> sources = {{{wake_.get(), POLLIN, 0}, {inotify_.get(), POLLIN, 0}}};
    // Do not spin: poll fails at once if RLIMIT_NOFILE is lowered far enough.
    if (poll(sources.data(), sources.size(), -1) < 0) Sleep(std::chrono::milliseconds(200), stop);
    const std::lock_guard lock(mutex_);
    TakeEvents();
  }
}

void LifeWatcher::Follow(const Mount& mount, const std::vector<std::string>& roots,
                         const std::map<std::string, PodCgroup>& pods) {
  const std::lock_guard lock(mutex_);
  mount_ = mount;
  for (const std::string& root : roots) {
    WatchParent(root);
    for (const std::string& name : ListSubfolders(AT_FDCWD, JoinPath(mount.path, root))) {
      if (QosOfFolder(name)) WatchParent(JoinPath(root, name));
    }
  }
  for (const auto& [uid, cgroup] : pods) {
    const auto known = pods_.find(uid);
    if (known == pods_.end() || known->second.path != cgroup.total.path) WatchPod(uid, cgroup.total.path);
  }
  std::vector<std::string> gone;  // whose events were lost
  for (const auto& [uid, pod] : pods_) {
    if (!pods.contains(uid) && !lives_.contains(uid) && !IsFolder(JoinPath(mount.path, pod.path))) gone.push_back(uid);
  }
  for (const std::string& uid : gone) ForgetPod(uid);
  log_.Report(health_);
}

void LifeWatcher::ReadLast(const std::string& uid) {
  const std::lock_guard lock(mutex_);
  if (lives_.size() < kMostLives) ReadCounter(uid);
}

std::map<std::string, PodLife> LifeWatcher::Take() {
  const std::lock_guard lock(mutex_);
  TakeEvents();
  return std::exchange(lives_, {});
}

}  // namespace nodeledger::cgroups
