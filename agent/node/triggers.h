#pragma once

#include <atomic>
#include <optional>
#include <stop_token>
#include <string>

#include "base/time.h"
#include "collectors/kubelet/kubelet_reader.h"
#include "support/log.h"
#include "support/unique_fd.h"

namespace nodeledger {

// Wakes the scan loop when the kubelet replaces a checkpoint or its socket, or when another thread calls Poke.
class Triggers {
 public:
  // kObjects: a pod or the Node changed. kKubelet: a file of the kubelet changed that is neither of those checkpoints.
  // If several causes come together, the one listed last wins.
  enum class Cause { kTimer, kCpuCheckpoint, kMemoryCheckpoint, kObjects, kKubelet };

  // If `notify_file` is not empty, touching that file counts as kKubelet. The file is created if it is missing.
  Triggers(const KubeletPaths& paths, std::string notify_file);

  // Wakes Wait with `cause`. Thread-safe.
  void Poke(Cause cause);

  // Call before each scan, because the kubelet's folders can appear late or be replaced. Returns false if a folder
  // cannot be watched, so that a change could go unnoticed.
  bool WatchFolders(Cause cause);

  // Returns at the first event, at `deadline`, or on a stop request. Events during a scan are kept for the next call.
  Cause Wait(std::optional<Instant> deadline, const std::stop_token& stop);

 private:
  void WatchNotifyFile();
  std::optional<Cause> DrainFileEvents();

  std::string state_dir_;
  std::vector<std::string> device_dirs_;
  std::string socket_dir_;
  std::string socket_name_;
  std::string notify_file_;
  ProblemLog notify_log_{"--notify-file"};
  bool is_watching_ = false;
  UniqueFd inotify_;
  UniqueFd wake_;
  std::atomic<unsigned> pokes_ = 0;  // a bit for each cause
};

}  // namespace nodeledger
