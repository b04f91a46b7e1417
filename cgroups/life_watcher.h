#pragma once

#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "accounting/usage/cgroup_sample.h"
#include "cgroups/mounts.h"
#include "support/file_events.h"
#include "support/log.h"
#include "support/unique_fd.h"

namespace nodeledger::cgroups {

// Sees pods' cgroups come and go between passes, through inotify. Whenever one of a pod's containers goes, it reads the
// pod's CPU time, because the kubelet is about to remove the pod's cgroup too. Thread-safe.
class LifeWatcher {
 public:
  LifeWatcher();

  // Call after each pass. `roots` and the pods' paths are relative to `mount`, which must have CPU usage.
  void Follow(const Mount& mount, const std::vector<std::string>& roots, const std::map<std::string, PodCgroup>& pods);

  // Reads the CPU time of a pod that is known to have finished.
  void ReadLast(const std::string& uid);

  // What has happened since the last call, by the kubelet's pod UID.
  std::map<std::string, PodLife> Take();

 private:
  struct WatchedPod {
    std::string path;
    std::vector<int> watches;
  };

  void Run(const std::stop_token& stop);
  void TakeEvents();
  void OnEvent(const FileEvent& event);
  int AddWatch(const std::string& path, std::uint32_t mask);
  void WatchParent(const std::string& path);
  void WatchPod(const std::string& uid, const std::string& path);
  void ForgetPod(const std::string& uid);
  void ReadCounter(const std::string& uid);

  const UniqueFd inotify_;
  const UniqueFd wake_;
  std::mutex mutex_;  // guards all below but the thread
  Mount mount_;
  std::map<int, std::string> parents_;  // the paths of the folders that hold pods, by watch
  std::map<int, std::string> pod_of_watch_;
  std::map<std::string, WatchedPod> pods_;
  std::map<std::string, PodLife> lives_;
  Status health_;
  ProblemLog log_{"watching the pods' cgroups"};
  std::jthread thread_;
};

}  // namespace nodeledger::cgroups
